# The base profile, with a connector, a policy and an audit trail. Each is an independent row.
- include: base
- include: enterprise/atlassian
