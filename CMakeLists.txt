cmake_minimum_required(VERSION 3.22)
project(dshc VERSION 0.2.0 DESCRIPTION "A coding-agent runtime in C" LANGUAGES C)

option(BUILD_TESTING "Build the tests" ON)
option(DSHC_WERROR "Make warnings errors" OFF)
option(DSHC_WEB "Build the web page, which needs Node and npm" ON)
option(DSHC_FUZZ "Build the fuzz targets with libFuzzer, which needs clang" OFF)
set(DSHC_SANITIZE "" CACHE STRING "A value for -fsanitize, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -D_FORTIFY_SOURCE=2 -fstack-protector-strong")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
    -ffunction-sections -fdata-sections -ffile-prefix-map=${PROJECT_SOURCE_DIR}=.)
add_link_options(-Wl,--gc-sections,--as-needed,-z,relro,-z,now)
if(DSHC_WERROR)
    add_compile_options(-Werror)
endif()
if(DSHC_SANITIZE)
    add_compile_options(-fsanitize=${DSHC_SANITIZE} -fno-sanitize-recover=all
        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${DSHC_SANITIZE})
endif()

if(DSHC_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
    # With clang, a plugin finds the sanitizers in the program that loads it.
    add_link_options(-Wl,--warn-unresolved-symbols)
endif()

find_package(PkgConfig REQUIRED)

# The build tree is laid out as an installed one is, so the program finds its files the same way.
set(DSHC_LIB_DIR lib/dshc)
set(DSHC_DATA_DIR share/dshc)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)

# dshc_plugin(NAME [LIBRARIES target...]): a bundled plugin, from the C files in this folder.
function(dshc_plugin name)
    cmake_parse_arguments(arg "" "" "LIBRARIES" ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS *.c)
    dsh_add_plugin(${name} ${sources})
    target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
    set_target_properties(${name} PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DSHC_LIB_DIR}/plugins)
    install(TARGETS ${name} DESTINATION ${DSHC_LIB_DIR}/plugins)

    # The catalog takes a plugin's category from where its source is.
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/plugins ${CMAKE_CURRENT_SOURCE_DIR})
    file(WRITE ${PROJECT_BINARY_DIR}/plugin-folders/${name} ${folder})
endfunction()

# dshc_part(NAME OF plugin [SOURCES file...] LIBRARIES target...): the part of a plugin that needs a
# heavy library, for dsh_ctx_load_part. It stays mapped, since such a library leaves threads running
# (libcurl's name lookups) or handlers for their end (libxml2's).
function(dshc_part name)
    cmake_parse_arguments(arg "" "OF" "SOURCES;LIBRARIES" ${ARGN})
    dsh_add_plugin(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
    target_link_options(${name} PRIVATE -Wl,-z,nodelete)
    set_target_properties(${name} PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DSHC_LIB_DIR})
    install(TARGETS ${name} DESTINATION ${DSHC_LIB_DIR})
    add_dependencies(${arg_OF} ${name})
endfunction()

# dshc_ship(FOLDER DESTINATION): puts a folder's files below the build tree and the prefix.
function(dshc_ship folder destination)
    get_filename_component(source ${folder} ABSOLUTE)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${source} ${source}/*)
    file(GLOB_RECURSE stale RELATIVE ${PROJECT_BINARY_DIR}/${destination}
        ${PROJECT_BINARY_DIR}/${destination}/*)
    list(REMOVE_ITEM stale ${files})
    foreach(file ${stale})
        file(REMOVE ${PROJECT_BINARY_DIR}/${destination}/${file})
    endforeach()
    foreach(file ${files})
        configure_file(${source}/${file} ${PROJECT_BINARY_DIR}/${destination}/${file} COPYONLY)
    endforeach()
    install(DIRECTORY ${source}/ DESTINATION ${destination})
endfunction()

# dshc_data(FOLDER): ships a folder under share/dshc.
function(dshc_data folder)
    get_filename_component(name ${folder} NAME)
    dshc_ship(${folder} ${DSHC_DATA_DIR}/${name})
endfunction()

add_subdirectory(sdk)
add_subdirectory(host)
add_subdirectory(sdk/testkit)
dshc_data(profiles)
dshc_data(presets)
dshc_data(templates)
add_subdirectory(catalog)
if(DSHC_WEB)
    add_subdirectory(web)
endif()

file(GLOB plugin_lists CONFIGURE_DEPENDS plugins/*/CMakeLists.txt plugins/*/*/CMakeLists.txt
    plugins/*/*/*/CMakeLists.txt)
foreach(list ${plugin_lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
endforeach()

if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(test)
endif()

include(packaging/package.cmake)
