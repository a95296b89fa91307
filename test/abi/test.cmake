add_library(old-plugin MODULE abi/frozen/old-plugin.c)
target_include_directories(old-plugin PRIVATE abi/frozen)
target_compile_definitions(old-plugin PRIVATE DSH_PLUGIN_VERSION="1.0")
set_target_properties(old-plugin PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY fixtures)

if(NOT DSHC_SANITIZE)
    add_test(NAME abi COMMAND ${CMAKE_CURRENT_LIST_DIR}/check.sh)
endif()
