# Git loads it too, so it must not need a sanitizer's runtime.
add_library(write-faults MODULE ${CMAKE_CURRENT_LIST_DIR}/write-faults.c)
target_compile_options(write-faults PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_compile_definitions(write-faults PRIVATE _GNU_SOURCE)
target_link_options(write-faults PRIVATE -fno-sanitize=all)
set_target_properties(write-faults PROPERTIES
    PREFIX "" C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY fixtures)
