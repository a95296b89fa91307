/* Changes the running tree as one transaction. The first start is a change to an empty tree.
 *
 * New rows start unseen, beside the old ones. One step under the lock then shows the new and hides
 * the old, so no snapshot ever lacks a guard, and a failure leaves the old tree untouched. */
#include "tree.h"

enum {
    RELOAD_DRAIN_MS = 20,
    STOP_DRAIN_MS = 5000
};

static struct row *find_row(const GPtrArray *rows, const char *id)
{
    for (guint i = 0; i < rows->len; i++)
        if (dsh_same(((struct row *)rows->pdata[i])->ctx.row, id))
            return rows->pdata[i];
    return NULL;
}

static bool holds(GPtrArray *rows, const struct row *row)
{
    return g_ptr_array_find(rows, row, NULL);
}

/* Whether a row can stay as it is: it and all that it needs are unchanged. */
static bool can_stay(const struct row *row, const GPtrArray *specs)
{
    bool same = row == row->host->own_row;

    for (guint i = 0; i < specs->len && !same; i++)
        same = dsh_same(((struct spec *)specs->pdata[i])->id, row->ctx.row) &&
               spec_equal(specs->pdata[i], row->spec) && row->state != ROW_FAILED;
    for (guint i = 0; i < row->providers->len && same; i++)
        same = can_stay(row->providers->pdata[i], specs);
    return same;
}

/* Takes an unpinned row off the retired list, newest first. Needs host->lock. */
static struct row *take_drained(struct host *host)
{
    for (guint i = host->retired->len; i-- > 0;)
        if (!((struct row *)host->retired->pdata[i])->pins)
            return g_ptr_array_steal_index(host->retired, i);
    return NULL;
}

/* Frees retired rows as their calls end. Dependants pin what they need, so they go first. */
static void reap(struct host *host, int64_t wait_ms)
{
    int64_t until = dsh_clock_ms() + wait_ms;
    const struct timespec deadline = {until / 1000, until % 1000 * 1000000};
    DSH_LOCK(&host->lock);

    while (host->retired->len) {
        struct row *row = take_drained(host);

        if (row) {
            pthread_mutex_unlock(&host->lock);
            row_free(row);
            pthread_mutex_lock(&host->lock);
        } else if (pthread_cond_clockwait(&host->unpinned, &host->lock, CLOCK_MONOTONIC,
                                          &deadline)) {
            return;
        }
    }
}

/* Makes `rows` the tree, and retires each row of `others` that is not among them. */
static void install(struct host *host, GPtrArray *rows, const GPtrArray *others)
{
    DSH_LOCK(&host->lock);

    for (guint i = 0; i < others->len; i++) {
        struct row *row = others->pdata[i];
        const struct row *successor = find_row(rows, row->ctx.row);

        if (successor == row)
            continue;
        row->visible = false;
        row->retiring = true;
        g_ptr_array_add(host->retired, row);
        /* Calls may finish on a row that was only reconfigured, but not on one that was
         * taken out. */
        if (!successor || successor->state != ROW_RUNNING)
            row->ctx.stopping->fire(row->ctx.stopping);
    }
    for (guint i = 0; i < rows->len; i++) {
        struct row *row = rows->pdata[i];

        row->index = i + 1;
        row->retiring = false;
        row->visible = row->state == ROW_RUNNING;
    }
    hooks_sort(host);
}

/* The rows that the fold asks for: those that can stay, and new ones that are not yet loaded. */
static GPtrArray *plan_rows(struct host *host, struct fold *fold)
{
    GPtrArray *rows = g_ptr_array_new();

    for (guint i = 0; i < fold->specs->len; i++) {
        struct row *old = find_row(host->rows, ((struct spec *)fold->specs->pdata[i])->id);

        g_ptr_array_add(rows, old && can_stay(old, fold->specs) ? old : NULL);
    }
    for (guint i = 0; i < rows->len; i++) {
        if (rows->pdata[i])
            continue;
        struct row *row = row_new(host, g_steal_pointer(&fold->specs->pdata[i]));

        row->index = i + 1;
        rows->pdata[i] = row;
    }
    return rows;
}

static void mark_retiring(struct host *host, GPtrArray *next, struct fold *fold)
{
    DSH_LOCK(&host->lock);

    for (guint i = 0; i < host->rows->len; i++) {
        struct row *row = host->rows->pdata[i];

        row->retiring = !holds(next, row);
        if (row->retiring && row->state == ROW_RUNNING && row->plugin->resident)
            fold_problem(fold,
                         "the change would restart row '%s', which is in use; restart dshc "
                         "to apply it",
                         row->ctx.row);
    }
}

/* An optional row is left out with a notice, unless that would take out a running one. */
static void report_failures(struct host *host, GPtrArray *rows, struct fold *fold, bool blameless)
{
    for (guint i = 0; i < rows->len; i++) {
        struct row *row = rows->pdata[i];
        const struct row *old = find_row(host->rows, row->ctx.row);

        if (row->state != ROW_FAILED || row->blameless != blameless)
            continue;
        if (!row->spec->optional && row->spec->optional_patch && !row->ctx.critical)
            fold_problem(fold,
                         "row '%s': %s ('optional' at %s only lets that patch miss its row; to go "
                         "on when the row fails, add the patch {id: %s, optional: true})",
                         row->ctx.row, row->reason, row->spec->optional_patch, row->ctx.row);
        else if (!row->spec->optional || row->ctx.critical || (old && old->state == ROW_RUNNING))
            fold_problem(fold, "row '%s': %s", row->ctx.row, row->reason);
        else if (!old)
            dsh_ctx_notice(&host->own_row->ctx, "optional row '%s' is left out: %s", row->ctx.row,
                           row->reason);
    }
}

static void report_discards(struct host *host, const struct fold *fold)
{
    for (guint i = 0; i < fold->discards->len; i++)
        if (!host->fold || !g_ptr_array_find_with_equal_func(
                               host->fold->discards, fold->discards->pdata[i], g_str_equal, NULL))
            dsh_ctx_notice(&host->own_row->ctx, "%s", (char *)fold->discards->pdata[i]);
}

static int fail_with_problems(const struct fold *fold, const char *code, dsh_error *err)
{
    DSH_BUF(text);

    for (guint i = 0; i < fold->problems->len; i++)
        dsh_buf_printf(&text, "%s%s", i ? "\n" : "", (char *)fold->problems->pdata[i]);
    return dsh_fail(err, code, "%s", text.ptr);
}

static void list_changes(GPtrArray *before, GPtrArray *after, dsh_buf *changed)
{
    dsh_jsonf(changed, "[");
    for (guint i = 0; i < after->len; i++)
        if (!holds(before, after->pdata[i]))
            dsh_jsonf(changed, "%s", ((struct row *)after->pdata[i])->ctx.row);
    for (guint i = 0; i < before->len; i++)
        if (!find_row(after, ((struct row *)before->pdata[i])->ctx.row))
            dsh_jsonf(changed, "%s", ((struct row *)before->pdata[i])->ctx.row);
    dsh_jsonf(changed, "]");
}

/* A row that stays takes its new spec, which may name other layers and lines. */
static void adopt_fold(struct host *host, struct fold *fold, GPtrArray *rows)
{
    for (guint i = 0; i < rows->len; i++) {
        struct row *row = rows->pdata[i];

        if (fold->specs->pdata[i]) {
            spec_free(row->spec);
            row->spec = g_steal_pointer(&fold->specs->pdata[i]);
        }
    }
    fold_free(host->fold);
    host->fold = fold;
    g_ptr_array_unref(host->rows);
    host->rows = g_ptr_array_ref(rows);
}

static int swap_rows(struct host *host, const char *const *frozen, dsh_buf *changed, dsh_error *err)
{
    DSH_LOCK(&host->apply_lock);
    struct fold *fold = g_steal_pointer(&host->options.first_fold)
                            ?: fold_layers(&host->options, host->fold, frozen);
    g_autoptr(GPtrArray) next = plan_rows(host, fold);
    bool first = !host->fold, tolerant = first && host->options.mending;
    int result = 0;

    if (host->stopping->fired(host->stopping))
        fold_problem(fold, "dshc is stopping");
    bool is_sound = !fold->problems->len;

    mark_retiring(host, next, fold);
    bool needs_restart = is_sound && fold->problems->len;

    if (tolerant || !fold->problems->len) {
        for (guint i = 0; i < next->len; i++)
            if (!holds(host->rows, next->pdata[i]))
                row_load(next->pdata[i], fold);
        rows_activate(next, host->own_row, first);
        report_failures(host, next, fold, false);
        /* Rows that only fell with another would bury the cause. */
        if (!fold->problems->len)
            report_failures(host, next, fold, true);
    }
    if (tolerant || !fold->problems->len) {
        report_discards(host, fold);
        if (changed)
            list_changes(host->rows, next, changed);
        install(host, next, host->rows);
        adopt_fold(host, fold, next);
    } else {
        result = fail_with_problems(fold, needs_restart ? "needs_restart" : DSH_E_CONFIG, err);
        install(host, host->rows, next);
        fold_free(fold);
    }
    return result;
}

int tree_apply(struct host *host, const char *const *frozen, dsh_buf *changed, dsh_error *err)
{
    int result = swap_rows(host, frozen, changed, err);

    if (!host->stopping->fired(host->stopping))
        reap(host, RELOAD_DRAIN_MS);
    return result;
}

void tree_stop(struct host *host)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();

    host->stopping->fire(host->stopping);
    pthread_mutex_lock(&host->apply_lock);
    g_autoptr(GPtrArray) rows = g_steal_pointer(&host->rows);

    host->rows = g_ptr_array_ref(none);
    pthread_mutex_unlock(&host->apply_lock);
    install(host, none, rows);
    reap(host, STOP_DRAIN_MS);
}
