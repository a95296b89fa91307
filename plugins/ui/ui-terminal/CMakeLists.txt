pkg_check_modules(TERMINAL_DEPS REQUIRED IMPORTED_TARGET ncursesw libcmark-gfm)
find_library(CMARK_EXTENSIONS cmark-gfm-extensions REQUIRED)
dshc_plugin(ui-terminal LIBRARIES PkgConfig::TERMINAL_DEPS ${CMARK_EXTENSIONS})
