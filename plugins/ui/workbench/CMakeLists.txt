dshc_plugin(workbench)
