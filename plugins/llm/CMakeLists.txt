dshc_plugin(llm)
