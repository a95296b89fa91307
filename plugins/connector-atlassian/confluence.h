#ifndef CONFLUENCE_H
#define CONFLUENCE_H

#include "atlassian.h"
#include <dsh/knowledge.h>

extern const struct action confluence_search, confluence_page_get, confluence_page_create,
    confluence_page_edit, confluence_comment;
extern const dsh_knowledge_source_v1 confluence_knowledge;

struct page {
    const char *id, *title, *status;
    const char *space_key;
    const char *storage;
    int64_t version;
};

/* Fetches a page by an argument, and claims the space that it is in. */
int page_resolve(struct op *op, const char *argument, struct page *page);
/* Adds `id` and `url` to the value. */
void page_put_id(struct op *op, const char *id);

#define ID_AND_URL STRING_OF("id") "," STRING_OF("url")
#define VERSION DSH_JSON("version": {"type": "integer", "minimum": 1})

#endif
