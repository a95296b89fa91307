target_sources(test-edit PRIVATE ${PROJECT_SOURCE_DIR}/plugins/tools/tool-files/edit.c
    ${PROJECT_SOURCE_DIR}/plugins/tools/tool-files/lookalike.c)
target_include_directories(test-edit PRIVATE ${PROJECT_SOURCE_DIR}/plugins/tools/tool-files)
