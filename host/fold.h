/* Folding layers into the list of rows. It reads files and runs no plugin code. */
#ifndef HOST_FOLD_H
#define HOST_FOLD_H

#include "host.h"
#include "spec.h"

struct fold {
    const struct host_options *options;
    char *shipped_dir; /* of the product's own layers */
    GPtrArray *specs;
    GPtrArray *roles;    /* of struct role */
    bool lacks_profile;  /* the profile gave no row */
    GPtrArray *files;    /* every layer that was read, or would be if it existed */
    GPtrArray *problems; /* text; the fold goes on past each, and skips what it could not use */
    GPtrArray *notes;    /* text; what `config check` should point out */
    GPtrArray *discards; /* text; what the managed layer overruled */
    GHashTable *texts;   /* path -> the layer as JSON */
    cJSON *patch_schema;

    bool is_managed;           /* there is a managed layer */
    bool in_managed;           /* it, or a layer that it includes, is being folded */
    GPtrArray *closed_plugins; /* whose rows users add only if a managed layer lets them */
    cJSON *library_rules;      /* its `libraries` */
    GPtrArray *open_libraries;
    cJSON *pin;     /* the shipped `pin` */
    bool is_pinned; /* the managed layer fixes what that describes */
};

/* A layer, as JSON that keeps its lines. */
struct layer {
    const char *path;
    const char *dir;
    dsh_str json;
    bool shipped;
    bool managed; /* the managed layer itself */
};

/* The layers in `frozen` are taken from the fold `before`, and not from their files. */
struct fold *fold_layers(const struct host_options *options, const struct fold *before,
                         const char *const *frozen);
void fold_free(struct fold *fold);

struct spec *fold_find(const struct fold *fold, const char *id);
void fold_problem(struct fold *fold, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Notes that what `where` says of a row is ignored, since the managed layer does `verb` to it. */
void fold_discard(struct fold *fold, const char *where, const char *verb, const struct spec *spec);
/* Folds a named layer, unless that has been done. `where` names what asked for it. */
void fold_named(struct fold *fold, const char *name, const char *where);

/* In patch.c. `patch` is a slice of the layer's JSON. */
void patch_apply(struct fold *fold, const struct layer *layer, dsh_str patch);
cJSON *patch_schema_new(void);

#endif
