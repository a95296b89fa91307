# `dshc plugin add` installs this layer. A later one can change it: - {id: my-plugin, set: {...}}
- insert:
    - id: "my-plugin"
      name: build/my-plugin.so
      optional: true
      config:
        base_url: https://api.example.invalid
        token_ref: MY_PLUGIN_TOKEN
