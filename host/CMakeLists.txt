# The test kit links the same objects, so that tests boot plugins through the real host.
add_library(dshhost OBJECT
    activate.c cancel.c config.c describe.c fold.c hooks.c host.c managed.c patch.c pin.c roles.c
    row.c spec.c tree.c)
target_include_directories(dshhost PUBLIC .)
target_link_libraries(dshhost PUBLIC dsh::lib PkgConfig::FYAML ${CMAKE_DL_LIBS})

add_executable(dshc main.c mend.c)
target_compile_definitions(dshc PRIVATE DSHC_VERSION="${PROJECT_VERSION}")
target_link_libraries(dshc PRIVATE dshhost)
set_target_properties(dshc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS dshc DESTINATION bin)
