dshc_plugin(git-scan)
