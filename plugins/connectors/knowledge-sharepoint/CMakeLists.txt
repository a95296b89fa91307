dshc_plugin(knowledge-sharepoint)
