dshc_plugin(permissions)
