target_link_libraries(test-markup PRIVATE atlassian-markup-objects)
