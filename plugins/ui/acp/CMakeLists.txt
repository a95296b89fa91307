dshc_plugin(acp)
