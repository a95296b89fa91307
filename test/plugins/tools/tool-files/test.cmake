target_sources(test-edit PRIVATE ${PROJECT_SOURCE_DIR}/plugins/tools/tool-files/edit.c)
target_include_directories(test-edit PRIVATE ${PROJECT_SOURCE_DIR}/plugins/tools/tool-files)
