# Language servers.
- insert:
    - {id: tool-lsp, name: tool-lsp}

# Where there is a managed layer, users add rows of this only if it lets them.
- libraries:
    managed_only: [tool-lsp]
