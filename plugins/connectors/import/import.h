/* What the files of the import plugin share. Each calls only what stands below it here. */
#ifndef IMPORT_H
#define IMPORT_H

#include <dshlib.h>

/* One of Claude Code's files, or the part of one that is about this project. */
struct source {
    const char *path;
    const char *project; /* NULL if it holds in every project */
};

/* Something that can be accepted: a row, or approval rules. */
struct offer {
    char *id;    /* a digest of all that is shown, so that only what was seen can be accepted */
    char *shown; /* in full, but for the values of secrets */
    const char *kind;
    char *row;          /* NULL for rules */
    const char *plugin; /* the row's */
    cJSON *config;      /* the row's, or {RULE: verdict} */
    cJSON *secrets;     /* {credential: value}, or NULL */
    cJSON *exceptions;  /* for rules that allow: {RULE: verdict} that must stand first */
};

struct findings {
    dsh_ctx *ctx;
    GPtrArray *offers;
    GPtrArray *left;  /* a line about each thing that cannot be carried over */
    cJSON *host;      /* as it describes itself */
    cJSON *approvals; /* the user's rules, or NULL */
    cJSON *held;      /* {RULE: verdict}, of those found so far that ask or deny */
    cJSON *lost;      /* the tools for which such a rule is left behind */
    cJSON *disabled;  /* the names of the servers that any file switches off */
};

/* accept.c: [blocks] Writes an offer, with its secrets. Fails with E_PARTLY if only some of its
 * rules could be added. */
#define E_PARTLY "partly"
int offer_accept(dsh_ctx *ctx, const struct offer *offer, const dsh_invocation *call,
                 dsh_error *err);

/* sources.c: reads every file. */
void find_all(struct findings *findings, const char *cwd);

/* servers.c, hooks.c, rules.c: each takes its member of a file, which may be NULL. */
void find_servers(struct findings *findings, const struct source *source, const cJSON *servers);
void find_hooks(struct findings *findings, const struct source *source, const cJSON *events);
void find_rules(struct findings *findings, const struct source *source, const cJSON *rules,
                const char *verdict);

/* findings.c */
void findings_init(struct findings *findings, dsh_ctx *ctx);
void findings_clear(struct findings *findings);
/* Takes over the members of `offer`, and sets its id and text. `note` may be NULL. */
void findings_offer(struct findings *findings, const struct source *source, struct offer offer,
                    const char *title, const char *note);
void findings_leave(struct findings *findings, const struct source *source, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Whether the tree has that row, or an earlier offer would add it. */
bool findings_has_row(const struct findings *findings, const char *id);
/* The rules of the user's settings file as it is now, or NULL. To be freed. */
cJSON *read_approvals(const dsh_ctx *ctx);
/* Whether a rule's verdict, which may be NULL, holds back at least what `wanted` does. */
bool is_as_strict(const char *verdict, const char *wanted);
/* The first characters of a digest, to be freed. */
char *short_digest(const char *text);

/* secrets.c */
/* Whether a command line, URL or value has what looks like a key or a password in it. */
bool holds_secret(const char *text);

#endif
