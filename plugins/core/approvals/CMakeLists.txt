dshc_plugin(approvals)
