dshc_plugin(spaces)
