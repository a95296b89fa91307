# Jira and Confluence.
