dshc_plugin(mcp-servers LIBRARIES mcp-client-lib)
