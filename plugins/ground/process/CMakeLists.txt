dshc_plugin(process)

add_executable(dshc-supervisor supervisor/supervisor.c)
target_compile_definitions(dshc-supervisor PRIVATE _GNU_SOURCE)
set_target_properties(dshc-supervisor PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DSHC_LIB_DIR})
install(TARGETS dshc-supervisor DESTINATION ${DSHC_LIB_DIR})
add_dependencies(process dshc-supervisor)
