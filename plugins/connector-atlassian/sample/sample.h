/* A small Cloud site in memory, for a row that names no real one. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include "../atlassian.h"

/* {projects, issueTypes, fields, transitions, issueLinkTypes, myself, spaces, issues, pages,
 * comments}. The issues' descriptions are Markdown. */
extern const char sample_data[];

/* One request. A handler returns the status. */
struct exchange {
    cJSON *site;
    const char *id;    /* the part of the path that the route leaves open */
    GHashTable *query; /* decoded */
    const cJSON *body;
    dsh_buf *answer;
};

struct route {
    const char *method, *path; /* "*" in the path is `id` */
    int (*handle)(struct exchange *exchange);
    /* Without `handle`, the answer is a member of the site: under a key, or else its item with the
     * id, or else as it is. */
    const char *member, *under;
};

/* Both end in an empty route. */
extern const struct route sample_jira_routes[], sample_confluence_routes[];

/* The item of one of the site's lists that has `value` at `path`, in any letter case. */
cJSON *sample_find(const struct exchange *exchange, const char *list, const char *path,
                   const char *value);
/* Adds an object with a new id to a list. Its other members are a dsh_jsonf template. */
cJSON *sample_add(struct exchange *exchange, cJSON *list, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Sets a member to a copy of `value`. */
void sample_set(cJSON *object, const char *key, const cJSON *value);
/* Answers with `item`, or with 404 if it is NULL. */
int sample_answer(struct exchange *exchange, const cJSON *item);
/* Answers with {key: list}. */
int sample_answer_list(struct exchange *exchange, const char *key, const cJSON *list);
int sample_reject(struct exchange *exchange, const char *message);

/* Whether an item matches JQL or CQL. `facts` maps each field, in lower case, to a list of values.
 * Negative if the query uses what the sample site lacks. */
int sample_matches(const char *query, const cJSON *facts);
#define SAMPLE_QUERY_LIMITS                                                                       \
    "the sample site knows only =, !=, ~, in, is EMPTY, AND, OR and NOT, on the fields project, " \
    "key, type, status, priority, labels, assignee, parent, summary, space, title and text"

#endif
