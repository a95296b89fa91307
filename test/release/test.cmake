# 0.1.0/ has files of that release, which never change. Its connector must build and pass its tests.
set(released ${CMAKE_CURRENT_LIST_DIR}/0.1.0/templates/connector)
dsh_add_plugin(released-connector ${released}/plugin.c)
set_target_properties(released-connector PROPERTIES LIBRARY_OUTPUT_DIRECTORY fixtures)
dsh_add_test(test-released-connector ${released}/tests.c)
target_compile_definitions(test-released-connector PRIVATE
    PLUGIN="$<TARGET_FILE:released-connector>")
