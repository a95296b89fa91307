dshc_plugin(http)

pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl>=7.76)
file(GLOB sources CONFIGURE_DEPENDS curl/*.c)
dshc_part(http-curl OF http SOURCES ${sources} response.c route.c LIBRARIES PkgConfig::CURL)
target_include_directories(http-curl PRIVATE .)
