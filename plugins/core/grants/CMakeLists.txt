dshc_plugin(grants)
