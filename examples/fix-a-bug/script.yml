# Gives the local adapter its replies. The tools that they call are the real ones.
- id: llm-local
  config:
    script:
      - tool_calls:
          - {name: list_dir, arguments: {path: .}}
          - {name: read_file, arguments: {path: add.c}}
      - tool_calls:
          - name: edit_file
            arguments: {path: add.c, old_text: "return a - b;", new_text: "return a + b;"}
      - text: add() subtracted its arguments. It now adds them.
