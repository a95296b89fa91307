# The templates are working plugins as they stand, so they run under the sanitizers too.
foreach(kind connector policy)
    set(template ${PROJECT_SOURCE_DIR}/templates/${kind})
    dsh_add_plugin(template-${kind} ${template}/plugin.c)
    dsh_add_test(test-template-${kind} ${template}/tests.c)
    target_compile_definitions(test-template-${kind} PRIVATE
        PLUGIN="$<TARGET_FILE:template-${kind}>")
endforeach()
