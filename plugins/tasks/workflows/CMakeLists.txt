dshc_plugin(workflows LIBRARIES PkgConfig::FYAML)
