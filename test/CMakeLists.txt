# Each test/**/fixtures/NAME.c is a plugin, built as build/test/fixtures/NAME.so.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
foreach(source ${sources})
    get_filename_component(stem ${source} NAME_WE)
    if(source MATCHES "fixtures/")
        dsh_add_plugin(fixture-${stem} ${source})
        set_target_properties(fixture-${stem} PROPERTIES
            OUTPUT_NAME ${stem} LIBRARY_OUTPUT_DIRECTORY fixtures)
    elseif(stem MATCHES "^test-")
        # Each test-NAME.c is a Check program.
        dsh_add_test(${stem} ${source})
        target_compile_definitions(${stem} PRIVATE
            FIXTURES="${CMAKE_CURRENT_BINARY_DIR}/fixtures" SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    endif()
endforeach()

# A test of a plugin's inner parts names the extra sources and libraries in a test.cmake beside it.
file(GLOB_RECURSE extras CONFIGURE_DEPENDS test.cmake)
foreach(extra ${extras})
    include(${extra})
endforeach()

# Each test/e2e/test_NAME.py drives the real binary.
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)
file(GLOB suites CONFIGURE_DEPENDS e2e/test_*.py)
foreach(suite ${suites})
    get_filename_component(stem ${suite} NAME_WE)
    string(REPLACE "test_" "e2e-" name ${stem})
    add_test(NAME ${name} COMMAND ${PYTEST} -q -p no:cacheprovider ${suite})
    set_tests_properties(${name} PROPERTIES TIMEOUT 1800
        ENVIRONMENT "DSHC_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
endforeach()

# The page does the same under a sanitizer, and the gateway has its own tests there.
if(DSHC_WEB AND NOT DSHC_SANITIZE)
    add_test(NAME web-page COMMAND node --test test/all.js
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web)
    set_tests_properties(web-page PROPERTIES TIMEOUT 600 ENVIRONMENT DSHC_BUILD=${PROJECT_BINARY_DIR})
endif()

# Built here so that it is compiled and linted with the rest.
dsh_add_plugin(bench-probe ${PROJECT_SOURCE_DIR}/bench/probe.c)
