pkg_check_modules(GATEWAY_DEPS REQUIRED IMPORTED_TARGET libwebsockets libqrencode libsodium
                  libcrypto>=3)
dshc_plugin(gateway LIBRARIES PkgConfig::GATEWAY_DEPS)
