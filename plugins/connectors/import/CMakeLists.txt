dshc_plugin(import LIBRARIES PkgConfig::FYAML)
