dshc_plugin(llm-messages)
