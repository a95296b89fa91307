# find_package(dsh) gives dsh::lib, dsh_add_plugin() and, with Check installed, dsh_add_test().
get_filename_component(DSH_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(TARGET dsh::lib)
    return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(DSH_DEPS REQUIRED IMPORTED_TARGET glib-2.0>=2.68 libcjson)
add_library(dsh::lib STATIC IMPORTED)
set_target_properties(dsh::lib PROPERTIES
    IMPORTED_LOCATION "${DSH_PREFIX}/lib/dshc/libdshlib.a"
    INTERFACE_INCLUDE_DIRECTORIES "${DSH_PREFIX}/include/dshc"
    INTERFACE_COMPILE_DEFINITIONS _GNU_SOURCE
    INTERFACE_LINK_LIBRARIES PkgConfig::DSH_DEPS)

pkg_check_modules(DSH_TEST_DEPS IMPORTED_TARGET check libfyaml)
if(DSH_TEST_DEPS_FOUND)
    add_library(dsh::test STATIC IMPORTED)
    set_target_properties(dsh::test PROPERTIES
        IMPORTED_LOCATION "${DSH_PREFIX}/lib/dshc/libdshtest.a"
        INTERFACE_LINK_LIBRARIES "dsh::lib;PkgConfig::DSH_TEST_DEPS;${CMAKE_DL_LIBS}")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/dsh-plugin.cmake")
