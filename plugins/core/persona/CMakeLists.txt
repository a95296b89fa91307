dshc_plugin(persona)
