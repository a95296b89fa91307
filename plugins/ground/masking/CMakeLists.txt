dshc_plugin(masking)
