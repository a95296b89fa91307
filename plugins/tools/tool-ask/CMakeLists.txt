dshc_plugin(tool-ask)
