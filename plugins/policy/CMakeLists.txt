pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET GLOBAL libpcre2-8)
dshc_plugin(policy LIBRARIES PkgConfig::PCRE2)
file(GLOB scanner CONFIGURE_DEPENDS dlp/*.c)
target_sources(policy PRIVATE ${scanner})
