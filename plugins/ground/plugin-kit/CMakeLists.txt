dshc_plugin(plugin-kit)
