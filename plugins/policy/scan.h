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
};

struct scanner;

/* Reads the dlp_* keys of `config`, which must outlive it. Built-in rules compile on first use. */
struct scanner *scanner_new(const cJSON *config, dsh_error *err);
void scanner_free(struct scanner *scanner);
bool scanner_has_rule(const struct scanner *scanner, dsh_str id);

/* Sets `*findings` to an array of struct finding, ordered by start, or leaves it NULL if there are
 * none. They may overlap. `key` names the member whose value `text` is, or is empty. */
int scanner_scan(struct scanner *scanner, dsh_str key, dsh_str text, GArray **findings,
                 dsh_error *err);

#endif
