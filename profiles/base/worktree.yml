# Isolated work in git worktrees.
