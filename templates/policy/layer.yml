# `dshc plugin add` installs this layer. A later one can change it: - {id: my-plugin, set: {...}}
- insert:
    - id: "my-plugin"
      name: build/my-plugin.so
      config:
        denied_tools: [run_command]
