# Jira and Confluence. Until `jira` or `confluence` is set, the tools answer with sample data.
- insert:
    - {id: enterprise-atlassian, name: connector-atlassian}
