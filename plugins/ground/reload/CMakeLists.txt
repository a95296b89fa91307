dshc_plugin(reload)
