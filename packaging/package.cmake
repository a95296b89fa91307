# What is installed besides the program, and the Debian packages.
install(FILES packaging/dshc.1 DESTINATION share/man/man1)
install(FILES packaging/dshc.bash DESTINATION share/bash-completion/completions RENAME dshc)
install(FILES packaging/_dshc DESTINATION share/zsh/vendor-completions)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/dshc)
install(FILES LICENSE DESTINATION share/doc/dshc RENAME copyright)
install(DIRECTORY docs examples DESTINATION share/doc/dshc USE_SOURCE_PERMISSIONS)
dshc_data(${PROJECT_SOURCE_DIR}/packaging/apparmor)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The dshc maintainers")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_MAIN_PACKAGE_NAME dshc)
set(CPACK_DEBIAN_MAIN_DESCRIPTION
    "A small host that loads the agent loop, tools, policy and front ends as plugins.
The package includes the SDK for writing further ones.")
set(CPACK_DEBIAN_MAIN_PACKAGE_CONTROL_EXTRA
    ${PROJECT_SOURCE_DIR}/packaging/postinst ${PROJECT_SOURCE_DIR}/packaging/prerm)
set(CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS
    "bubblewrap, ca-certificates, git, ripgrep, webp-pixbuf-loader")
# Syntax colours in the terminal, and what it takes to build a plugin.
set(CPACK_DEBIAN_MAIN_PACKAGE_RECOMMENDS
    "bat, check, cmake, gcc, libc6-dev, libcjson-dev, libfyaml-dev, libglib2.0-dev, make, pkg-config")
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS dshc-desktop)

set(CPACK_DEBIAN_DESKTOP_PACKAGE_NAME dshc-desktop)
set(CPACK_DEBIAN_DESKTOP_DESCRIPTION "The native window of `dshc desktop`, with its launcher.")
set(CPACK_DEBIAN_DESKTOP_PACKAGE_DEPENDS
    "dshc (= ${PROJECT_VERSION}), adwaita-icon-theme, librsvg2-common")
include(CPack)
