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

/* confluence-space.c. A space is as the server describes it, and has a key. */
/* Finds and claims the one that the argument space_key names. */
const cJSON *space_resolve(struct op *op);
const cJSON *space_of_hit(struct op *op, const cJSON *hit);
/* The name, of its one or two, by which the space is to be judged. */
const char *space_name_in_scope(const struct op *op, const cJSON *space);
int space_claim(struct op *op, const cJSON *space);

/* Fetches a page by an argument, and claims the space that it is in. */
int page_resolve(struct op *op, const char *argument, struct page *page);
/* Adds `id` and `url` to the value. */
void page_put_id(struct op *op, const char *id);

#define ID_AND_URL STRING_OF("id") "," STRING_OF("url")
#define VERSION DSH_JSON("version": {"type": "integer", "minimum": 1})

#endif
