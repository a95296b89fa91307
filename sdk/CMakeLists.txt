pkg_check_modules(DSH_DEPS REQUIRED IMPORTED_TARGET GLOBAL glib-2.0>=2.68 libcjson)
pkg_check_modules(FYAML REQUIRED IMPORTED_TARGET GLOBAL libfyaml)

file(GLOB sources CONFIGURE_DEPENDS lib/*.c)
add_library(dshlib STATIC ${sources})
add_library(dsh::lib ALIAS dshlib)
target_include_directories(dshlib PUBLIC include PRIVATE ${FYAML_INCLUDE_DIRS})
target_compile_definitions(dshlib PUBLIC _GNU_SOURCE)
target_link_libraries(dshlib PUBLIC PkgConfig::DSH_DEPS)

# Only a plugin that calls dshlib/prose.h links the Markdown parser.
pkg_check_modules(CMARK REQUIRED IMPORTED_TARGET GLOBAL libcmark-gfm)
find_library(CMARK_EXTENSIONS cmark-gfm-extensions REQUIRED)
target_include_directories(dshlib PRIVATE ${CMARK_INCLUDE_DIRS})
add_library(dshprose INTERFACE)
add_library(dsh::prose ALIAS dshprose)
target_link_libraries(dshprose INTERFACE dshlib ${CMARK_EXTENSIONS} PkgConfig::CMARK)

set_target_properties(dshlib PROPERTIES
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DSHC_LIB_DIR})
install(TARGETS dshlib DESTINATION ${DSHC_LIB_DIR})

dshc_ship(include include/dshc)
dshc_ship(cmake lib/cmake/dsh)
configure_file(dsh.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/dsh.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/dsh.pc DESTINATION lib/pkgconfig)

set(DSH_PREFIX ${PROJECT_BINARY_DIR} PARENT_SCOPE)
include(cmake/dsh-plugin.cmake)
