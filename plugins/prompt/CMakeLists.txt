dshc_plugin(prompt)
