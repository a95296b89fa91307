dshc_plugin(skills LIBRARIES PkgConfig::FYAML)
