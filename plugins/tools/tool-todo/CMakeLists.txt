dshc_plugin(tool-todo)
