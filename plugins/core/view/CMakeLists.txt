dshc_plugin(view)
