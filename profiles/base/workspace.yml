# Spaces, and the tools that work in them.
- insert:
    - id: spaces
      name: spaces
      settings: spaces.json
    - id: tool-files
      name: tool-files
    - id: process
      name: process
