dshc_plugin(mcp-client)
