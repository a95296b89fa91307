dshc_plugin(git-worktree)
