dshc_plugin(tool-web)

# A program of its own, so that no other command loads the parser, and a bad page crashes only it.
pkg_check_modules(LIBXML REQUIRED IMPORTED_TARGET libxml-2.0)
add_executable(dshc-html html/html.c)
target_link_libraries(dshc-html PRIVATE dsh::lib PkgConfig::LIBXML)
set_target_properties(dshc-html PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DSHC_LIB_DIR})
install(TARGETS dshc-html DESTINATION ${DSHC_LIB_DIR})
add_dependencies(tool-web dshc-html)
