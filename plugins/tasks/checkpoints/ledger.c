/* Besides the records of calls (record.c), a ledger has {undo, calls: [id], ...} and
 * {redo, reverses: id, ...}, each with the `changes` that it made. */
#include "checkpoints.h"
#include <stdlib.h>

static const char *id_of(const cJSON *record)
{
    return dsh_json_string(record, "end", dsh_json_string(record, "begin", NULL));
}

int ledger_load(struct ledger *ledger, const struct store *store, dsh_op *op)
{
    GHashTable *ended = dsh_op_table(op), *redone = dsh_op_table(op), *undone = dsh_op_table(op);

    *ledger = (struct ledger){store_read(store, op), dsh_op_vector(op, struct records),
                              dsh_op_vector(op, struct records)};
    if (!ledger->records)
        return -1;
    DSH_JSON_EACH(record, ledger->records) {
        g_hash_table_add(ended, (char *)dsh_json_string(record, "end", ""));
        g_hash_table_add(redone, (char *)dsh_json_string(record, "reverses", ""));
    }
    DSH_JSON_EACH(record, ledger->records) {
        if (g_hash_table_contains(redone, dsh_json_string(record, "undo", "")))
            continue;
        DSH_PUSH(ledger->undos, record);
        DSH_JSON_EACH(call, dsh_json_get(record, "calls"))
            g_hash_table_add(undone, cJSON_GetStringValue(call) ?: "");
    }
    /* A call that began and never ended stands too, so that it can be named. */
    DSH_JSON_EACH(record, ledger->records) {
        const char *id = id_of(record);
        bool matters = dsh_json_get(record, "end")
                           ? cJSON_GetArraySize(dsh_json_get(record, "changes")) ||
                                 cJSON_IsObject(dsh_json_get(record, "git"))
                           : id && !g_hash_table_contains(ended, id);

        if (id && matters && !g_hash_table_contains(undone, id))
            DSH_PUSH(ledger->live, record);
    }
    return 0;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

dsh_names *changes_by_path(dsh_op *op, const struct changes *changes, GHashTable *by_path)
{
    dsh_names *paths = dsh_op_names(op);

    DSH_EACH(change, changes) {
        struct changes *own = g_hash_table_lookup(by_path, change->path);

        if (!own) {
            g_hash_table_insert(by_path, (char *)change->path,
                                own = dsh_op_vector(op, struct changes));
            dsh_names_add(paths, change->path);
        }
        struct change *last = own->len ? &own->items[own->len - 1] : NULL;

        if (!last || !version_same(&last->after, &change->before))
            DSH_PUSH(own, *change);
        else if (version_same(&last->before, &change->after))
            own->len--;
        else
            last->after = change->after;
    }
    if (paths->len)
        qsort(paths->items, paths->len, sizeof *paths->items, by_text);
    return paths;
}
