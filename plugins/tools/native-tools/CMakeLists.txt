dshc_plugin(native-tools)

pkg_check_modules(FFI REQUIRED IMPORTED_TARGET libffi)
add_executable(dshc-native child/child.c)
target_link_libraries(dshc-native PRIVATE dsh::lib PkgConfig::FFI ${CMAKE_DL_LIBS})
set_target_properties(dshc-native PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DSHC_LIB_DIR})
install(TARGETS dshc-native DESTINATION ${DSHC_LIB_DIR})
add_dependencies(native-tools dshc-native)
