dshc_plugin(tool-shell)
