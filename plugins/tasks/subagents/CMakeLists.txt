dshc_plugin(subagents)
