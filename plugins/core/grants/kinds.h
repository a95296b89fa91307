/* The three kinds of grant, and what may be granted of each. */
#ifndef GRANTS_KINDS_H
#define GRANTS_KINDS_H

#include <dsh/reach.h>
#include <dshlib.h>

struct kind {
    const char *key;    /* in spaces.json, in the log, and among a tool's arguments */
    const char *option; /* of the commands, and its name in the row's config */
    const char *verb;
};

enum {
    KIND_COUNT = 3
};
extern const struct kind kinds[KIND_COUNT];

#define EACH_KIND(name) for (const struct kind *name = kinds; name < kinds + KIND_COUNT; name++)

static inline bool kind_is_host(const struct kind *kind)
{
    return kind == kinds;
}

/* A value in its one form, to be freed: a host as dshlib/net.h writes it, or a real path. A
 * relative path starts at `base`. Codes: invalid_arguments, and DSH_E_DENIED for what no grant
 * opens. */
char *kind_admit(const struct kind *kind, const dsh_reach_v1 *reach, const char *root,
                 const char *base, const char *value, dsh_error *err);
/* Appends what a person is told of it, such as "reach example.com". */
void kind_describe(const struct kind *kind, const char *value, dsh_buf *text);

#endif
