# Commands, sessions, the tool pipeline and the agent loop.
- insert:
    - {id: commands, name: commands}
    - {id: sessions, name: sessions}
    - {id: tools, name: tools}
    - {id: asks, name: asks}
    - {id: permissions, name: permissions, settings: permissions.json}
    - {id: approvals, name: approvals, settings: approvals.json}
    - {id: prompt, name: prompt}
    - {id: persona, name: persona, settings: system-prompt.json}
    - {id: agent, name: agent}
    - {id: admin, name: admin, for: [config, plugin, doctor, front-end]}
    - {id: plugin-kit, name: plugin-kit, for: [plugin, plugin-probe]}
    - {id: import, name: import, for: [import]}
    - {id: reload, name: reload, for: [front-end, mcp], optional: true}
    - {id: mcp-server, name: mcp-server, for: [mcp]}
    - {id: mcp-servers, name: mcp-servers, for: [mcp, front-end], optional: true}
    - {id: ui-run, name: ui-run, for: [run, call, worktree]}

# Where there is a managed layer, users add rows of these only if it lets them.
- libraries:
    managed_only: [connector-openapi, hooks]
