dshc_plugin(ui-desktop LIBRARIES ${CMAKE_DL_LIBS})
