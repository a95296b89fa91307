/* Masks secrets in text. It wraps the credentials service, so that it learns each key that anyone
 * resolves, whichever row stores it. */
#include "mask.h"
#include <dsh/credentials.h>
#include <dsh/masking.h>
#include <stdatomic.h>

#define ARMOUR "-----" /* starts the first and last line of every PEM key */

struct masking {
    dsh_masking_v1 table;
    dsh_credentials_v1 wrapper;
    const dsh_credentials_v1 *store;
    dsh_ctx *ctx;
    atomic_bool collected; /* every source has given all that it has */
    pthread_mutex_t lock;  /* for `known` */
    GPtrArray *known;
};

static struct masking *masking_of(const dsh_credentials_v1 *wrapper)
{
    return (struct masking *)((const char *)wrapper - offsetof(struct masking, wrapper));
}

static void masking_add(const dsh_masking_v1 *self, const char *name, dsh_str secret)
{
    struct masking *masking = (struct masking *)self;
    DSH_LOCK(&masking->lock);

    mask_remember(masking->known, name, dsh_text_trim(secret));
    /* Output is shown line by line, so a private key must be masked before all of it has come. */
    for (dsh_str line; dsh_text_next_line(&secret, &line);)
        if (!dsh_str_is(dsh_text_head(line, strlen(ARMOUR)), ARMOUR))
            mask_remember(masking->known, name, dsh_text_trim(line));
}

static int wrapper_resolve(const dsh_credentials_v1 *self, const char *name, dsh_buf *secret,
                           dsh_error *err)
{
    const struct masking *masking = masking_of(self);
    size_t start = secret->len;

    if (masking->store->resolve(masking->store, name, secret, err) < 0)
        return -1;
    masking_add(&masking->table, name, (dsh_str){secret->ptr + start, secret->len - start});
    return 0;
}

/* A row asks this about a key that it is going to use, and text may hold the key before then. */
static const char *wrapper_source(const dsh_credentials_v1 *self, const char *name)
{
    const dsh_credentials_v1 *store = masking_of(self)->store;
    const char *source = store->source(store, name);
    DSH_SECRET(secret);

    if (source)
        wrapper_resolve(self, name, &secret, &(dsh_error){0});
    return source;
}

static int wrapper_set(const dsh_credentials_v1 *self, const char *name, dsh_str secret,
                       dsh_error *err)
{
    const struct masking *masking = masking_of(self);

    if (masking->store->set(masking->store, name, secret, err) < 0)
        return -1;
    masking_add(&masking->table, name, secret);
    return 0;
}

static int wrapper_remove(const dsh_credentials_v1 *self, const char *name, dsh_error *err)
{
    const dsh_credentials_v1 *store = masking_of(self)->store;

    return store->remove(store, name, err);
}

static int collect(struct masking *masking, dsh_error *err)
{
    g_autoptr(dsh_hooks) sources = masking->ctx->hooks(masking->ctx, DSH_SECRET_SOURCE_V1, NULL);
    bool afresh = !masking->collected;
    int result = 0;

    DSH_EACH_HOOK(hook, sources) {
        const dsh_secret_source_v1 *source = hook->table;

        result |= source->collect(hook->data, &masking->table, afresh, err);
    }
    if (afresh && result == 0)
        masking->collected = true;
    return result;
}

/* While a source cannot be read its secrets are unknown, so no text may pass. */
static int masking_filter(void *data, dsh_text_source source, G_GNUC_UNUSED dsh_str key,
                          dsh_str text, dsh_buf *redacted, dsh_error *err)
{
    struct masking *masking = data;

    if (collect(masking, err) < 0 && source != DSH_TEXT_ARGUMENTS)
        return -1;
    DSH_LOCK(&masking->lock);

    return mask_apply(masking->known, text, redacted);
}

static void masking_clear(void *data)
{
    g_ptr_array_unref(((struct masking *)data)->known);
}

static int masking_start(dsh_ctx *ctx, G_GNUC_UNUSED dsh_error *err)
{
    static const dsh_text_filter_v1 filter = {masking_filter};
    struct masking *masking = dsh_ctx_alloc(ctx, sizeof *masking);

    *masking = (struct masking){
        .table = {masking_add},
        .wrapper = {wrapper_resolve, wrapper_source, wrapper_set, wrapper_remove},
        .store = ctx->service(ctx, DSH_CREDENTIALS_V1),
        .ctx = ctx,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .known = mask_new(),
    };
    ctx->defer(ctx, masking_clear, masking);
    dsh_ctx_listen(ctx, DSH_TEXT_FILTER_V1, &filter, masking);
    ctx->provide(ctx, DSH_MASKING_V1, &masking->table);
    ctx->provide(ctx, DSH_CREDENTIALS_V1, &masking->wrapper);
    return 0;
}

DSH_PLUGIN(.id = "masking", .summary = "Masks keys in text, whichever row stores them",
           .provides = DSH_LIST(DSH_MASKING_V1, DSH_CREDENTIALS_V1),
           .needs = DSH_LIST(DSH_CREDENTIALS_V1), .critical = true, .start = masking_start);
