/* The one registry. Services, tools, guards, commands and listeners are all hooks at a point. */
#include "tree.h"

struct hook {
    dsh_hook shown;
    struct row *row;
    bool wraps; /* it hides the service that it wraps */
};

/* Followed in memory by `count` row pointers. */
struct snapshot {
    dsh_hooks table;
    struct host *host;
    struct row **rows;
    dsh_hook items[];
};

bool hooks_row_wraps(const struct row *row, const char *id)
{
    return row->plugin && dsh_list_has(row->plugin->provides, id) &&
           dsh_list_has(row->plugin->needs, id);
}

static int hook_compare(const void *first, const void *second)
{
    const struct hook *a = first, *b = second;

    if (a->wraps != b->wraps)
        return b->wraps - a->wraps;
    return g_strcmp0(a->shown.key, b->shown.key) ?: (int)a->row->index - (int)b->row->index;
}

static struct hook *hook_at(const GArray *hooks, guint index)
{
    return hooks && index < hooks->len ? &g_array_index(hooks, struct hook, index) : NULL;
}

int hooks_add(dsh_ctx *ctx, const char *point, const char *key, const void *table, void *data,
              dsh_error *err)
{
    struct row *row = (struct row *)ctx;
    DSH_LOCK(&row->host->lock);
    GArray *hooks = g_hash_table_lookup(row->host->points, point);
    struct hook added = {
        {table, data, key, ctx->row, ctx->stopping}, row, hooks_row_wraps(row, point)};
    const struct hook *hook;
    guint place = 0;

    if (row->closed_point && dsh_same(point, row->closed_point))
        return dsh_fail(err, DSH_E_CONFIG,
                        "%s pins the model, so only its rows may offer %s; an administrator can "
                        "list '%s' under 'libraries: {open_to_users: [...]}'",
                        row->host->options.managed, point, row->plugin->id);
    if (!hooks) {
        hooks = g_array_new(false, false, sizeof(struct hook));
        g_hash_table_insert(row->host->points, g_strdup(point), hooks);
    }
    for (guint i = 0; (hook = hook_at(hooks, i)); i++) {
        if (key && dsh_same(hook->shown.key, key) && !hook->row->retiring && !row->retiring)
            return dsh_fail(err, DSH_E_CONFIG, "'%s' is already registered by row '%s' (at %s)",
                            key, hook->shown.row, point);
        place += hook_compare(hook, &added) <= 0;
    }
    added.shown.key = key ? g_string_chunk_insert(row->strings, key) : NULL;
    g_array_insert_val(hooks, place, added);
    return 0;
}

static void drop_matching(GArray *hooks, const struct row *row, const char *key)
{
    const struct hook *hook;

    for (guint i = 0; (hook = hook_at(hooks, i));)
        if (hook->row == row && (!key || dsh_same(hook->shown.key, key)))
            g_array_remove_index(hooks, i);
        else
            i++;
}

void hooks_remove(dsh_ctx *ctx, const char *point, const char *key)
{
    struct row *row = (struct row *)ctx;
    DSH_LOCK(&row->host->lock);

    drop_matching(g_hash_table_lookup(row->host->points, point), row, key);
}

void hooks_drop_row(struct row *row)
{
    GHashTableIter points;
    void *hooks;

    g_hash_table_iter_init(&points, row->host->points);
    while (g_hash_table_iter_next(&points, NULL, &hooks))
        drop_matching(hooks, row, NULL);
}

void hooks_sort(struct host *host)
{
    GHashTableIter points;
    void *hooks;

    g_hash_table_iter_init(&points, host->points);
    while (g_hash_table_iter_next(&points, NULL, &hooks))
        g_array_sort(hooks, hook_compare);
}

const void *hooks_table_of(struct row *row, const char *point)
{
    DSH_LOCK(&row->host->lock);
    const GArray *hooks = g_hash_table_lookup(row->host->points, point);
    const struct hook *hook;

    for (guint i = 0; (hook = hook_at(hooks, i)); i++)
        if (hook->row == row)
            return hook->shown.table;
    return NULL;
}

static void snapshot_release(dsh_hooks *self)
{
    g_autofree struct snapshot *snapshot = (struct snapshot *)self;

    if (!self->count)
        return;
    DSH_LOCK(&snapshot->host->lock);

    for (size_t i = 0; i < self->count; i++)
        if (--snapshot->rows[i]->pins == 0 && snapshot->rows[i]->retiring)
            pthread_cond_broadcast(&snapshot->host->unpinned);
}

dsh_hooks *hooks_snapshot(dsh_ctx *ctx, const char *point, const char *key)
{
    struct host *host = ((struct row *)ctx)->host;
    DSH_LOCK(&host->lock);
    const GArray *hooks = g_hash_table_lookup(host->points, point);
    size_t room = hooks ? hooks->len : 0, count = 0;
    struct snapshot *snapshot =
        g_malloc(sizeof *snapshot + room * (sizeof(dsh_hook) + sizeof(void *)));
    const struct hook *hook;

    snapshot->host = host;
    snapshot->rows = (struct row **)(snapshot->items + room);
    for (guint i = 0; (hook = hook_at(hooks, i)); i++) {
        if (!hook->row->visible || (key && !dsh_same(hook->shown.key, key)))
            continue;
        hook->row->pins++;
        snapshot->rows[count] = hook->row;
        snapshot->items[count++] = hook->shown;
        if (hook->wraps)
            break;
    }
    snapshot->table = (dsh_hooks){count, snapshot->items, snapshot_release};
    return &snapshot->table;
}
