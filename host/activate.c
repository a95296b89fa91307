/* Starts rows in the order that their services demand, whatever order they are listed in. */
#include "tree.h"

struct activation {
    GPtrArray *rows;
    GHashTable *providers; /* service id -> row */
    GHashTable *wrappers;  /* the same, for rows that wrap a service */
    GPtrArray *chain;      /* the rows that wait for the one being started */
    bool show;
};

static void index_services(struct activation *activation, struct row *row)
{
    if (!row->plugin || row->state == ROW_UNMOUNTED)
        return;
    for (const char *const *id = row->plugin->provides; id && *id; id++) {
        GHashTable *index =
            hooks_row_wraps(row, *id) ? activation->wrappers : activation->providers;
        struct row *other = g_hash_table_lookup(index, *id);

        if (!other || other->state == ROW_FAILED) {
            g_hash_table_insert(index, (void *)*id, row);
            continue;
        }
        /* Of a running row and a new one, the new one is at fault. */
        struct row *first = row->state == ROW_RUNNING ? row : other;
        struct row *second = first == row ? other : row;

        g_hash_table_insert(index, (void *)*id, first);
        row_fail(second, "rows '%s' and '%s' both provide %s; disable one of them", first->ctx.row,
                 second->ctx.row, *id);
    }
}

/* A service dsh.NAME/N usually comes from the bundled plugin NAME, which a profile that was written
 * for an earlier release may lack. */
static void suggest_row(const struct activation *activation, const struct row *row, const char *id,
                        dsh_buf *hint)
{
    if (!g_str_has_prefix(id, "dsh."))
        return;
    g_autofree char *name = g_strndup(id + strlen("dsh."), strcspn(id, "/") - strlen("dsh."));
    g_autofree char *library = g_strdup_printf("%s/plugins/%s.so", row->ctx.lib_dir, name);

    for (guint i = 0; i < activation->rows->len; i++)
        if (dsh_same(((const struct row *)activation->rows->pdata[i])->ctx.row, name))
            return;
    if (g_file_test(library, G_FILE_TEST_EXISTS))
        dsh_buf_printf(hint, "; add the row '%s' to the profile: - insert: [{id: %s, name: %s}]",
                       name, name, name);
}

static void fail_missing(const struct activation *activation, struct row *row, const char *id)
{
    DSH_BUF(suspects);

    for (guint i = 0; i < activation->rows->len; i++) {
        const struct row *other = activation->rows->pdata[i];

        if (other->state == ROW_DISABLED || (other->state == ROW_FAILED && !other->plugin))
            dsh_buf_printf(&suspects, "%s%s",
                           suspects.len ? ", " : " (not running: ", other->ctx.row);
    }
    dsh_buf_puts(&suspects, suspects.len ? ")" : "");
    suggest_row(activation, row, id, &suspects);
    row_fail(row, "it needs %s, which no row provides%s", id, suspects.ptr);
}

static void fail_cycle(const struct activation *activation, struct row *row, struct row *provider)
{
    DSH_BUF(cycle);
    guint start = 0;

    g_ptr_array_find(activation->chain, provider, &start);
    for (guint i = start; i < activation->chain->len; i++)
        dsh_buf_printf(&cycle, "'%s' -> ", ((struct row *)activation->chain->pdata[i])->ctx.row);
    row_fail(row, "rows need each other in a cycle: %s'%s'", cycle.ptr, provider->ctx.row);
}

static struct row *provider_for(const struct activation *activation, const struct row *row,
                                const char *id)
{
    struct row *wrapper = g_hash_table_lookup(activation->wrappers, id);

    return wrapper && !hooks_row_wraps(row, id) ? wrapper
                                                : g_hash_table_lookup(activation->providers, id);
}

static void activate(struct activation *activation, struct row *row)
{
    if (row->state != ROW_LOADED)
        return;
    row->state = ROW_STARTING;
    g_ptr_array_add(activation->chain, row);
    for (const char *const *id = row->plugin->needs; id && *id && row->state != ROW_FAILED; id++) {
        struct row *provider = provider_for(activation, row, *id);

        if (provider)
            activate(activation, provider);
        if (!provider) {
            fail_missing(activation, row, *id);
        } else if (provider->state == ROW_STARTING) {
            fail_cycle(activation, row, provider);
        } else if (provider->ctx.locked && !row->spec->from_managed && hooks_row_wraps(row, *id)) {
            row_fail(row, "it would wrap %s, which the locked row '%s' provides", *id,
                     provider->ctx.row);
        } else if (provider->state != ROW_RUNNING) {
            row_fail(row, "it needs %s from row '%s', which failed", *id, provider->ctx.row);
            row->blameless = true;
        } else {
            DSH_LOCK(&row->host->lock);

            provider->pins++;
            g_ptr_array_add(row->providers, provider);
        }
    }
    g_ptr_array_remove(activation->chain, row);
    row_start(row);
    DSH_LOCK(&row->host->lock);

    row->visible = activation->show && row->state == ROW_RUNNING;
}

void rows_activate(GPtrArray *rows, struct row *own_row, bool show)
{
    g_autoptr(GHashTable) providers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) wrappers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    struct activation activation = {rows, providers, wrappers, chain, show};

    index_services(&activation, own_row);
    for (guint i = 0; i < rows->len; i++)
        index_services(&activation, rows->pdata[i]);
    for (guint i = 0; i < rows->len; i++)
        activate(&activation, rows->pdata[i]);
}
