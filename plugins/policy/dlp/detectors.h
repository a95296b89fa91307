/* The built-in DLP rules. */
#ifndef POLICY_DETECTORS_H
#define POLICY_DETECTORS_H

#include "pattern.h"

/* Looks at the place where a trigger starts. It may move `*resume` on, past text in which it need
 * not be tried again. */
typedef bool detector_finder(dsh_str text, size_t at, size_t *resume, struct span *found);

struct detector {
    const char *id;
    /* Words, a space apart, with which a match starts. Case is ignored, "#" is any digit, "=" is
     * a space or a common sign, and each has at least three characters. */
    const char *triggers;
    /* Tried where a trigger starts; its last group is the secret. To keep a scan linear, it may
     * fail after a long run only if no trigger inside that run can start another. */
    const char *pattern;
    bool (*confirm)(dsh_str secret); /* may be NULL */
    detector_finder *find;           /* in place of a pattern */
    bool starts_word;                /* no letter or digit may come before it */
    bool is_shape;                   /* from shapes.def: the pattern follows one of the triggers */
};

/* In falling order of precision: of two that find the same text, the first names it. */
extern const struct detector detectors[];
extern const size_t detector_count;

/* The whole pattern, to be freed. */
char *detector_pattern(const struct detector *detector);

#endif
