dshc_plugin(credentials)
