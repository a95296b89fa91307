dshc_plugin(mcp-server)
