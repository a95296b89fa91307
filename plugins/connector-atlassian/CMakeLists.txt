dshc_plugin(connector-atlassian)
file(GLOB sample_site CONFIGURE_DEPENDS sample/*.c)
target_sources(connector-atlassian PRIVATE ${sample_site})

pkg_check_modules(MARKUP REQUIRED IMPORTED_TARGET GLOBAL libxml-2.0 libcmark-gfm)
file(GLOB sources CONFIGURE_DEPENDS markup/*.c)
add_library(atlassian-markup-objects OBJECT ${sources})
target_include_directories(atlassian-markup-objects INTERFACE markup)
target_link_libraries(atlassian-markup-objects PUBLIC dsh::lib PkgConfig::MARKUP)

dshc_part(atlassian-markup OF connector-atlassian LIBRARIES atlassian-markup-objects)
