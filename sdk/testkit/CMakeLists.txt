pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET GLOBAL check)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(dshtest STATIC ${sources})
add_library(dsh::test ALIAS dshtest)
target_link_libraries(dshtest PUBLIC dsh::lib PkgConfig::CHECK PRIVATE dshhost)
set_target_properties(dshtest PROPERTIES
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DSHC_LIB_DIR})
install(TARGETS dshtest DESTINATION ${DSHC_LIB_DIR})
