dshc_plugin(repeat-guard)
