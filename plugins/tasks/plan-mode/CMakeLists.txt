dshc_plugin(plan-mode)
