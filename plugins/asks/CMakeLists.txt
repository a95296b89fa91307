dshc_plugin(asks)
