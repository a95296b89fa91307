dshc_plugin(knowledge-folder)
