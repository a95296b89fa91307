dshc_plugin(setups)
