dshc_plugin(llm-responses)
