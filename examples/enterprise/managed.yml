# A locked-down machine. Install it as /etc/dshc/managed.yml, owned by root with mode 0644.
- include: enterprise

# Code goes only to the company's model gateway. This also locks proxies, providers and fallbacks.
- id: deepseek
  set: {base_url: "https://models.example.com/v1", key_ref: MODEL_GATEWAY_KEY}
- libraries:
    allow_dirs: [/opt/example/dshc]
    # To open one of these to users, move it to `open_to_users`.
    managed_only: [llm-chat, mcp-client, native-tools]

- id: permissions
  set: {allowed: [read-only, workspace-write]}

# Name your site here. That also locks the row; until then, users get the sample or choose a site.
# - id: enterprise-atlassian
#   config: {jira: {base_url: "https://example.atlassian.net"}}

- id: enterprise-policy
  set:
    images: deny # DLP cannot see into them
    allowed_jira_projects: [ENG, OPS]
    allowed_confluence_spaces: [ENG]
    rules:
      - id: no-escalation
        effect: deny
        tool: bash
        arguments: {escalate: "true"}
        reason: commands stay in the sandbox
    dlp_rules:
      - {id: employee-number, pattern: '\bEMP-\d{6}\b'}

# Locked rows ignore the user's settings files. These three are handed back.
- {id: spaces, settings: spaces.json}
- {id: setups, settings: harness-setups.json}
- {id: approvals, settings: approvals.json}

- insert:
    - id: siem
      name: audit-syslog
      # A relay on each machine, or the collector itself. Add `ca_file` for a private authority.
      config: {host: localhost, port: 6514}
