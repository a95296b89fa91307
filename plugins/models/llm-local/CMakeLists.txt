dshc_plugin(llm-local)
