# The window is built only where GTK is, and is a package of its own.
pkg_check_modules(WINDOW_DEPS QUIET IMPORTED_TARGET
    gtk4>=4.8 libadwaita-1>=1.2 gtksourceview-5 vte-2.91-gtk4)
if(NOT WINDOW_DEPS_FOUND)
    message(STATUS "No GTK 4 with libadwaita, GtkSourceView and VTE: the window is left out")
    return()
endif()

find_program(COMPILE_RESOURCES glib-compile-resources REQUIRED)
file(GLOB data CONFIGURE_DEPENDS data/*)
add_custom_command(OUTPUT resources.c DEPENDS ${data}
    COMMAND ${COMPILE_RESOURCES} --generate-source --sourcedir=${CMAKE_CURRENT_SOURCE_DIR}/data
        --target=resources.c ${CMAKE_CURRENT_SOURCE_DIR}/data/resources.xml)

file(GLOB sources CONFIGURE_DEPENDS *.c)
dsh_add_plugin(dshc-window ${sources} resources.c)
target_link_libraries(dshc-window PRIVATE PkgConfig::WINDOW_DEPS dsh::prose)
target_compile_definitions(dshc-window PRIVATE
    GDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8 GDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8
    ADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2 ADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2)
set_target_properties(dshc-window PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DSHC_LIB_DIR})

install(TARGETS dshc-window DESTINATION ${DSHC_LIB_DIR} COMPONENT desktop)
install(FILES data/dshc.Desktop.desktop DESTINATION share/applications COMPONENT desktop)
install(FILES data/dshc.Desktop.svg DESTINATION share/icons/hicolor/scalable/apps COMPONENT desktop)
