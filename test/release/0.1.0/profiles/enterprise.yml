# The base profile, with a connector, a policy and an audit trail. Each is an independent row.
- include: base
- include: enterprise/atlassian
- insert:
    - id: enterprise-policy
      name: policy
      config:
        allowed_jira_projects: [ENG]
        allowed_confluence_spaces: [ENG]
    - id: enterprise-audit
      name: audit
