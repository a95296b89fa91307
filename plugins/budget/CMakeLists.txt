dshc_plugin(budget)
