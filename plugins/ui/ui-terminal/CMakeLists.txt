pkg_check_modules(TERMINAL_DEPS REQUIRED IMPORTED_TARGET ncursesw)
dshc_plugin(ui-terminal LIBRARIES PkgConfig::TERMINAL_DEPS dsh::prose)
