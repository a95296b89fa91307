dshc_plugin(references)
