foreach(file plugins.json plugins.schema.json)
    configure_file(${file} ${PROJECT_BINARY_DIR}/${DSHC_DATA_DIR}/catalog/${file} COPYONLY)
    install(FILES ${file} DESTINATION ${DSHC_DATA_DIR}/catalog)
endforeach()
