dshc_plugin(transcript)
