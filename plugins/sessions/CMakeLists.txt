dshc_plugin(sessions)
