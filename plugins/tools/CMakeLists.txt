dshc_plugin(tools)
