dshc_plugin(attachments)
