#ifndef JIRA_H
#define JIRA_H

#include "atlassian.h"

extern const struct action jira_search, jira_issue_get, jira_issue_review, jira_project_list,
    jira_issue_create, jira_issue_update, jira_issue_comment, jira_issue_transition,
    jira_issue_link;

#define jira_path(op, format, ...) \
    op_printf(op, "/rest/api/%d" format, (op)->site->cloud ? 3 : 2, ##__VA_ARGS__)
/* The same below an issue, by its id, which unlike its key never comes to mean another. */
#define issue_path(op, issue, rest) \
    jira_path(op, "/issue/%s%s", op_encode(op, text_at(issue, "id")), rest)

/* Fetches an issue by an argument, with its summary and `fields` (",status", say), and claims it
 * where it is now, since Jira follows moves in silence. */
const cJSON *issue_resolve(struct op *op, const char *argument, const char *fields);
/* Adds `key` and `url` to the value. */
void issue_put_key(struct op *op, const char *key);

/* A description or a comment as Markdown. Returns 1 if writing that back would lose something. */
int rich_read(struct op *op, const cJSON *rich, dsh_buf *markdown);
/* Adds a member whose value is `markdown` in the site's format. */
int rich_write(struct op *op, const char *key, const char *markdown, dsh_buf *json);

const cJSON *issue_type_named(struct op *op, const char *name);

/* Whether a field points at issues or projects. `field` has `schema`. */
bool field_is_link(const char *id, const cJSON *field);
/* Adds the members for the arguments that set fields: summary, description, priority, assignee,
 * parent_key and fields. `issue` is the one that they change, or NULL for a new one. */
int fields_write(struct op *op, const cJSON *issue, dsh_buf *json);

/* The item that has `wanted`, in any letter case, at the first of `paths` where any has. Otherwise
 * it fails and lists the choices, as it does if several have it. */
const cJSON *choose(struct op *op, const cJSON *items, const char *const *paths, const char *what,
                    const char *wanted);

#define KEY_AND_URL STRING_OF("key") "," STRING_OF("url")

#endif
