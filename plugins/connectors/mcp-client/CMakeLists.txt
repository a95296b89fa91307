# The client itself, for a server that has a row and for one that a session brings.
file(GLOB sources CONFIGURE_DEPENDS client/*.c)
add_library(mcp-client-lib STATIC ${sources})
target_link_libraries(mcp-client-lib PUBLIC dsh::lib)
target_compile_definitions(mcp-client-lib PRIVATE DSH_PLUGIN_VERSION="${PROJECT_VERSION}")
set_target_properties(mcp-client-lib PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

dshc_plugin(mcp-client LIBRARIES mcp-client-lib)
