pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
dshc_plugin(checkpoints LIBRARIES PkgConfig::XXHASH)
