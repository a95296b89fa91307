dshc_plugin(git)
