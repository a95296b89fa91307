dshc_plugin(compaction)
