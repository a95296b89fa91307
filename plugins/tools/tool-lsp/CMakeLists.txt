dshc_plugin(tool-lsp)
