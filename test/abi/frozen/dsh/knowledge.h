/* Knowledge search: any number of sources behind the one tool `knowledge_search`. */
#ifndef DSH_KNOWLEDGE_H
#define DSH_KNOWLEDGE_H

#include <dsh/tools.h>

typedef struct dsh_knowledge_query {
    /* Plain words, in no query language: quote them for yours. A hit should have them all. The list
     * ends in NULL, and is not empty. */
    const char *const *words;
    size_t limit;
    dsh_call *call; /* for its cancel token and its space, and to ask what is in scope */
} dsh_knowledge_query;

/* Point, keyed by the name under which the model sees the source, such as "wiki". */
#define DSH_KNOWLEDGE_SOURCE_V1 "dsh.knowledge-source/1"
typedef struct dsh_knowledge_source_v1 {
    /* [blocks] Appends [{title, excerpt, location, resources, updated?, sample_data?}], best first.
     * `resources` names what a hit belongs to ("sharepoint:site:Eng"); the tool drops one that
     * names none, or any that is out of scope. Skip such hits too, so that they do not use up the
     * limit. The message of a failure goes to the user, not to the model. */
    int (*search)(void *data, const dsh_knowledge_query *query, dsh_buf *hits, dsh_error *err);
} dsh_knowledge_source_v1;

#endif
