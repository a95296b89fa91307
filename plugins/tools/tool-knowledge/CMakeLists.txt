dshc_plugin(tool-knowledge)
