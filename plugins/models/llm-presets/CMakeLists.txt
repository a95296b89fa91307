dshc_plugin(llm-presets LIBRARIES PkgConfig::FYAML)
