# The base profile with knowledge_search. Include it beside `enterprise` to search Confluence too.
- include: base
- insert:
    - {id: tool-knowledge, name: tool-knowledge}
    - {id: knowledge-folder, name: knowledge-folder}
    - {id: knowledge-sharepoint, name: knowledge-sharepoint, disabled: true}
