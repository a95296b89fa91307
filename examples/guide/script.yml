# Plays the model's part in docs/guide.md, so that the guide can be followed without a key.
- id: llm
  set: {model: local}
- id: llm-local
  config:
    script:
      - tool_calls:
          - {name: read_file, arguments: {path: test_price.py}}
          - {name: read_file, arguments: {path: price.py}}
      - tool_calls:
          - name: edit_file
            arguments: {path: price.py, old_text: count > 10, new_text: count >= 10}
          - {name: bash, arguments: {command: python3 -B test_price.py}}
      - text: The discount began at eleven items. It now begins at ten, and both checks pass.
      - tool_calls:
          - {name: bash, arguments: {command: git commit -qam 'Give the discount at ten items'}}
      - text: Committed.
