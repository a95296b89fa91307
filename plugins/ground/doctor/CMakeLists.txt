dshc_plugin(doctor)
