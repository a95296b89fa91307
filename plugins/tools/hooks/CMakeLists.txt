dshc_plugin(hooks)
