pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
dshc_plugin(session-care LIBRARIES PkgConfig::SQLITE)
