# dsh_add_plugin(NAME SOURCE...): builds NAME.so, which exports its descriptor and nothing else.
function(dsh_add_plugin name)
    add_library(${name} MODULE ${ARGN})
    target_link_libraries(${name} PRIVATE dsh::lib)
    target_compile_definitions(${name} PRIVATE DSH_PLUGIN_VERSION="${PROJECT_VERSION}")
    target_link_options(${name} PRIVATE -Wl,--no-undefined,--gc-sections,--exclude-libs,ALL)
    set_target_properties(${name} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
endfunction()

# dsh_add_test(NAME SOURCE...): a Check program that boots plugins through the real host.
function(dsh_add_test name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE dsh::test)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "DSH_TEST_PREFIX=${DSH_PREFIX};G_SLICE=always-malloc")
endfunction()
