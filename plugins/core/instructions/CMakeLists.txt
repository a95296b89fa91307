dshc_plugin(instructions)
