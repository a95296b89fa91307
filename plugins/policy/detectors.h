/* The built-in DLP rules. */
#ifndef POLICY_DETECTORS_H
#define POLICY_DETECTORS_H

#include <dshlib.h>

struct detector {
    const char *id;
    /* Words, a space apart, with which a match starts. Case is ignored, "#" is any digit, "=" is
     * a space or a sign, and each has at least three characters. */
    const char *triggers;
    /* Tried where a trigger starts; its last group is the secret. To keep a scan linear, it may
     * fail after a long run only if no trigger inside that run can start another. */
    const char *pattern;
    bool starts_word;                /* no letter or digit may come before it */
    bool (*confirm)(dsh_str secret); /* may be NULL */
};

extern const struct detector detectors[];
extern const size_t detector_count;

/* In plausible.c. */
bool is_card_number(dsh_str text);
bool is_iban(dsh_str text);
bool is_social_security_number(dsh_str text);
bool is_generated(dsh_str text); /* as a machine would make a token */
bool is_chosen_password(dsh_str text);
bool is_bare_password(dsh_str text); /* stricter, since code has words without quotes too */

#endif
