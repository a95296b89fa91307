# Two plugins from one folder, since sandbox-bubblewrap falls back to Landlock.
file(GLOB parts CONFIGURE_DEPENDS git/*.c net/*.c)
add_library(sandbox-parts OBJECT ${parts})
target_link_libraries(sandbox-parts PRIVATE dsh::lib)
foreach(provider bubblewrap landlock)
    dshc_plugin(sandbox-${provider} LIBRARIES sandbox-parts)
    target_sources(sandbox-${provider} PRIVATE providers/${provider}.c)
    add_dependencies(sandbox-${provider} dshc-confine dshc-enter dshc-machine)
endforeach()

# The seccomp filters are compiled now, which would take a millisecond of every command.
pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET libseccomp)
add_executable(make-filters helpers/make-filters.c)
target_compile_definitions(make-filters PRIVATE _GNU_SOURCE)
target_link_libraries(make-filters PRIVATE PkgConfig::SECCOMP)
add_custom_command(OUTPUT filters.c COMMAND make-filters >filters.c DEPENDS make-filters)
add_library(sandbox-privilege STATIC helpers/privilege.c filters.c)
target_include_directories(sandbox-privilege PRIVATE helpers)
target_compile_definitions(sandbox-privilege PUBLIC _GNU_SOURCE)
# A sanitizer starts threads, and a process with threads cannot change its namespaces.
target_compile_options(sandbox-privilege PUBLIC -fno-sanitize=all)
target_link_options(sandbox-privilege PUBLIC -fno-sanitize=all)

foreach(helper confine enter machine)
    add_executable(dshc-${helper} helpers/${helper}.c)
    target_link_libraries(dshc-${helper} PRIVATE sandbox-privilege)
    set_target_properties(dshc-${helper} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DSHC_LIB_DIR})
    install(TARGETS dshc-${helper} DESTINATION ${DSHC_LIB_DIR})
endforeach()
target_sources(dshc-enter PRIVATE helpers/steps.c)
