dshc_plugin(ui-run)
