dshc_plugin(feedback)
