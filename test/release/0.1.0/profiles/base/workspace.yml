# Spaces, and the tools that work in them.
- insert:
    - {id: spaces, name: spaces, settings: spaces.json}
    - {id: tool-files, name: tool-files}
    - {id: process, name: process}
    - {id: sandbox, name: sandbox-bubblewrap}
    - {id: tool-shell, name: tool-shell, settings: shell.json}
    - {id: tool-search, name: tool-search}
    - {id: git-scan, name: git-scan, for: [git, doctor, web, terminal]}
