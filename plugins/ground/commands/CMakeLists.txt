dshc_plugin(commands)
