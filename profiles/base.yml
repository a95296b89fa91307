# The default profile. `dshc config dump` prints it as one list of rows.
- include: base/core
- include: base/models
- include: base/workspace
- include: base/lsp
- include: base/sessions
- include: base/worktree
- include: base/tasks
- include: base/workbench
