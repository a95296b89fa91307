dshc_plugin(admin)
