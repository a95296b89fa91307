# The front ends, and what they share.
- insert:
    - {id: workbench, name: workbench, for: [front-end]}
    - {id: ui-acp, name: acp, for: [acp]}
    - {id: gateway, name: gateway, for: [web, pair]}
    - {id: ui-terminal, name: ui-terminal, for: [terminal], settings: ui.json}
    - {id: ui-desktop, name: ui-desktop, for: [desktop], settings: ui.json}
