# Keys, the HTTP client and the model providers.
- insert:
    - id: credentials
      name: credentials
    - id: masking
      name: masking
    - id: http
      name: http
    - id: llm
      name: llm
      settings: model.json
    - id: llm-local
      name: llm-local
    - id: deepseek
      name: llm-chat
      config:
        preset: deepseek
        base_url: https://api.deepseek.com
        key_ref: DEEPSEEK_API_KEY
        model: deepseek-flash
    - id: llm-presets
      name: llm-presets
      for: [model, run, doctor, front-end]

# Where there is a managed layer, users add rows of these only if it lets them.
- libraries:
    managed_only: [llm-messages, llm-responses]

# A managed layer pins the model when it locks a row of one of these plugins, or makes the choice.
# Users then add no provider, and the rows on the way to it are locked.
- pin:
    plugins: [llm-chat, llm-messages, llm-responses]
    choice: {row: llm, key: model}
    closes: dsh.llm-provider/1
    locks: {http: {}, llm-local: {}, llm: {fallback: []}}
