# Keys, the HTTP client and the model providers.
- insert:
    - id: llm
      name: llm
      settings: model.json
    - id: llm-local
      name: llm-local
