dshc_plugin(reload LIBRARIES PkgConfig::FYAML)
