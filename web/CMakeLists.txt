find_program(NPM npm)
if(NOT NPM)
    message(FATAL_ERROR "The web page needs Node and npm; -DDSHC_WEB=OFF builds without it")
endif()

set(modules ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.package-lock.json)
set(page ${PROJECT_BINARY_DIR}/${DSHC_DATA_DIR}/web)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)

add_custom_command(OUTPUT ${modules} DEPENDS package-lock.json
    COMMAND ${NPM} ci --include=dev --ignore-scripts --no-audit --no-fund --silent
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_command(OUTPUT ${page}/app.js DEPENDS ${modules} ${sources} build.js
    COMMAND node build.js ${page} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
add_custom_target(page ALL DEPENDS ${page}/app.js)
install(DIRECTORY ${page} DESTINATION ${DSHC_DATA_DIR})
