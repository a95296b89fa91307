/* Secrets that their name gives away, in any language's or file's syntax. */
#ifndef POLICY_NAMED_H
#define POLICY_NAMED_H

#include "pattern.h"

/* Two detector_finders, tried inside a name. */
bool named_find_password(dsh_str text, size_t at, size_t *resume, struct span *found);
bool named_find_secret(dsh_str text, size_t at, size_t *resume, struct span *found);

/* names.c */
enum name_kind {
    NAME_ORDINARY,
    NAME_PASSWORD, /* a person may have chosen the value */
    NAME_SECRET,   /* the same, but such names also stand for references to secrets */
    NAME_TOKEN,    /* a machine made the value */
    NAME_KEY,      /* most values of such a name are no secret */
};

enum name_kind name_kind_of(dsh_str name);
bool name_is_shouted(dsh_str name); /* as settings and SQL are written */

/* syntax.c */
struct value {
    struct span span;
    bool quoted;  /* or marked off in another way, so that it cannot be code */
    bool setting; /* written as only a setting is, as in NAME=value on a line of its own */
    bool listed;  /* a comma, a semicolon or a bracket follows it, as in code */
    bool loose;   /* only a space or a comma ties it to the name, as in prose and in lists */
    bool endless; /* a long run inside a line, which each name in it would read again */
    bool option;  /* of a command, so that it is neither code nor prose */
};

/* A quick look at what follows a name: false if no value can. */
bool syntax_may_bind(dsh_str text, size_t name_end);
bool syntax_find_value(dsh_str text, struct span name, struct value *value);

#endif
