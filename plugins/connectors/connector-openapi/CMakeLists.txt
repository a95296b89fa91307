dshc_plugin(connector-openapi LIBRARIES PkgConfig::FYAML)
