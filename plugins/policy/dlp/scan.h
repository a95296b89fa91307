/* Finds secrets in text. A scanner may be shared between threads. */
#ifndef POLICY_SCAN_H
#define POLICY_SCAN_H

#include "pattern.h"

/* In rising order of strength. */
enum dlp_action {
    DLP_OFF,
    DLP_LOG,
    DLP_ASK,
    DLP_REDACT,
    DLP_BLOCK,
};

struct finding {
    struct span span;
    const char *rule; /* lives as long as the scanner */
    enum dlp_action action;
    bool recalled; /* known only from another place */
    size_t rank;   /* of two findings that start together, the lower names the text */
};

/* Adds one of the same rule as `kind`. `*findings` is NULL until there is one. */
void findings_add(GArray **findings, const struct finding *kind, struct span span);

typedef int scan_pass(void *data, dsh_str text, GArray **findings, dsh_error *err);
/* Runs a pass over a text without its colour codes and the like, and over what its base64 holds.
 * Adds the findings with their places in `text`, and orders all by their start. */
int scan_undisguised(scan_pass *pass, void *data, dsh_str text, GArray **findings, dsh_error *err);

struct scanner;

/* Reads the dlp_* keys of `config`, which must outlive it. Built-in rules compile on first use. */
struct scanner *scanner_new(const cJSON *config, dsh_error *err);
void scanner_free(struct scanner *scanner);
/* Fills in all of `kind` but its span, unless that is NULL. */
bool scanner_find_rule(const struct scanner *scanner, dsh_str id, struct finding *kind);

/* Sets `*findings` to an array of struct finding, ordered by start, or leaves it NULL if there are
 * none. They may overlap. `key` names the member whose value `text` is, or is empty. */
int scanner_scan(struct scanner *scanner, dsh_str key, dsh_str text, GArray **findings,
                 dsh_error *err);

#endif
