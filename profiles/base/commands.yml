# The roles of the shipped commands. This layer comes before every profile.
- commands:
    terminal: [default, front-end]
    web: [front-end]
    desktop: [front-end]
    acp: [front-end]
    config: [mending]
    plugin: [mending]
    doctor: [mending]
    help: [mending]
    --help: [mending]
    -h: [mending]
