dshc_plugin(llm-chat)
