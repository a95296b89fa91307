pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl>=7.87)
dshc_plugin(http LIBRARIES PkgConfig::CURL)
# A cancelled name lookup leaves its thread running in libcurl, so the library must stay mapped.
target_link_options(http PRIVATE -Wl,-z,nodelete)
