dshc_plugin(tool-search)
