dshc_plugin(attachments)

# A program of its own, so that no other command loads the decoders, and a bad image crashes only it.
pkg_check_modules(PIXBUF REQUIRED IMPORTED_TARGET gdk-pixbuf-2.0)
add_executable(dshc-scale scale/scale.c)
target_link_libraries(dshc-scale PRIVATE dsh::lib PkgConfig::PIXBUF)
set_target_properties(dshc-scale PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DSHC_LIB_DIR})
install(TARGETS dshc-scale DESTINATION ${DSHC_LIB_DIR})
add_dependencies(attachments dshc-scale)
