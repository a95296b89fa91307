target_link_libraries(test-prose PRIVATE dsh::prose)
