pkg_check_modules(SSL REQUIRED IMPORTED_TARGET openssl>=3)
dshc_plugin(audit-syslog LIBRARIES PkgConfig::SSL)
target_link_options(audit-syslog PRIVATE -Wl,-z,nodelete) # OpenSSL registers handlers for exit
