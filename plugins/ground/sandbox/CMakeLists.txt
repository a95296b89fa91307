# Two plugins from one folder, since sandbox-bubblewrap falls back to Landlock.
foreach(provider bubblewrap landlock)
    dshc_plugin(sandbox-${provider})
    target_sources(sandbox-${provider} PRIVATE providers/${provider}.c)
    add_dependencies(sandbox-${provider} dshc-confine)
endforeach()

pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET libseccomp)
add_executable(dshc-confine confine/confine.c)
target_compile_definitions(dshc-confine PRIVATE _GNU_SOURCE)
target_link_libraries(dshc-confine PRIVATE PkgConfig::SECCOMP)
set_target_properties(dshc-confine PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DSHC_LIB_DIR})
install(TARGETS dshc-confine DESTINATION ${DSHC_LIB_DIR})
