dshc_plugin(audit-otlp)
