dshc_plugin(agent)
