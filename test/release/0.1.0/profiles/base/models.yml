# Keys, the HTTP client and the model providers.
- insert:
    - id: credentials
      name: credentials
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
        base_url: https://api.deepseek.com
        key_ref: DEEPSEEK_API_KEY
        model: deepseek-flash
        models: [deepseek-flash, deepseek-v4-pro]
        images: [deepseek-flash]
        context_window: 1048576
        max_tokens: 65536
        thinking: deepseek
