/* What the layers say about one row. Changed only while they are folded. */
#ifndef HOST_SPEC_H
#define HOST_SPEC_H

#include <dshlib.h>

/* One top-level key of a row's config. */
struct member {
    char *key;
    char *json; /* with the line breaks that it has in its file, from `line` on */
    char *file;
    int line;
    bool from_set; /* it also overrides the settings file */
};

struct spec {
    char *id;
    char *name;
    char *library; /* the path that the name stands for */
    char *origin;  /* FILE:LINE of the insert, or of the last patch to its name, for or optional */
    bool disabled, optional, locked;
    char *optional_patch;  /* FILE:LINE of a patch that is optional itself, and left the row as it
                              was */
    bool from_managed;     /* it was there before any of the user's layers */
    bool included;         /* the managed layer asked for the layer that inserts it */
    bool settings_granted; /* the managed layer itself names the settings file */
    GStrv commands;        /* `for`; NULL for every command */
    bool shipped_mount;    /* `name` and `for` both come from layers of the product */
    char *settings;        /* a file in the home */
    char *settings_hidden; /* the layer whose `config` takes that file's place */
    char *layer_dir;
    GPtrArray *config; /* of struct member */
    GPtrArray *layers; /* the paths of those that shaped it */
};

struct spec *spec_new(const char *id);
void spec_free(struct spec *spec);
/* Whether a row started from one would be the same as a row started from the other. */
bool spec_equal(const struct spec *a, const struct spec *b);

GPtrArray *members_new(void);
struct member *members_find(const GPtrArray *members, const char *key);
/* Sets each member of `object`, which is a slice of `text`, the checked JSON of `file`. */
void members_set(GPtrArray *members, const char *file, dsh_str text, dsh_str object, bool from_set);
void members_put(GPtrArray *members, const struct member *member);
void members_write(const GPtrArray *members, dsh_buf *json);

#endif
