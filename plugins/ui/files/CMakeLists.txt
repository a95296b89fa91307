dshc_plugin(files)
