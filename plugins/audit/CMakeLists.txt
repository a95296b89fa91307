pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET GLOBAL libsodium)
pkg_check_modules(CRYPTO REQUIRED IMPORTED_TARGET GLOBAL libcrypto)
dshc_plugin(audit LIBRARIES PkgConfig::SODIUM PkgConfig::CRYPTO)
target_link_options(audit PRIVATE -Wl,-z,nodelete) # libcrypto registers handlers for exit
