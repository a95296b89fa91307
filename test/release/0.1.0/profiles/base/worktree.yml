# Isolated work in git worktrees.
- insert:
    - {id: git-worktree, name: git-worktree}
