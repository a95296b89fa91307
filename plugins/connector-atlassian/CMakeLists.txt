dshc_plugin(connector-atlassian LIBRARIES ${CMAKE_DL_LIBS})
file(GLOB sample_site CONFIGURE_DEPENDS sample/*.c)
target_sources(connector-atlassian PRIVATE ${sample_site})

pkg_check_modules(MARKUP REQUIRED IMPORTED_TARGET GLOBAL libxml-2.0 libcmark-gfm)
file(GLOB sources CONFIGURE_DEPENDS markup/*.c)
add_library(atlassian-markup-objects OBJECT ${sources})
target_include_directories(atlassian-markup-objects INTERFACE markup)
target_link_libraries(atlassian-markup-objects PUBLIC dsh::lib PkgConfig::MARKUP)

dsh_add_plugin(atlassian-markup)
target_link_libraries(atlassian-markup PRIVATE atlassian-markup-objects)
# libxml2 frees each thread's state when that thread ends, so it must stay mapped.
target_link_options(atlassian-markup PRIVATE -Wl,-z,nodelete)
set_target_properties(atlassian-markup PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DSHC_LIB_DIR})
install(TARGETS atlassian-markup DESTINATION ${DSHC_LIB_DIR})
add_dependencies(connector-atlassian atlassian-markup)
