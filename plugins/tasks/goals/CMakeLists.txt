dshc_plugin(goals)
