/* Brings the open session's blocks to the front end, and keeps those of the dock apart. */
#include "desk-private.h"

enum {
    DOCK_BLOCKS = 20
};

static bool is_docked(const cJSON *block)
{
    return dsh_same(dsh_json_string(block, "caller", NULL), "dock");
}

/* What the watch brings is newer than what is read from the log. */
static void put_in_dock(dsh_desk *desk, const cJSON *block, bool is_watched)
{
    int older = 0;

    DSH_JSON_EACH(held, desk->dock) {
        if (dsh_same(dsh_json_string(held, "id", NULL), dsh_json_string(block, "id", NULL))) {
            if (is_watched)
                cJSON_ReplaceItemViaPointer(desk->dock, (cJSON *)held,
                                            cJSON_Duplicate(block, true));
            return;
        }
        older += dsh_json_int(held, "seq", 0) <= dsh_json_int(block, "seq", 0);
    }
    cJSON_InsertItemInArray(desk->dock, older, cJSON_Duplicate(block, true));
    if (cJSON_GetArraySize(desk->dock) > DOCK_BLOCKS)
        cJSON_DeleteItemFromArray(desk->dock, 0);
}

static void take_dock(struct app *app, const dsh_outcome *outcome, G_GNUC_UNUSED void *data)
{
    DSH_JSON_EACH(block, outcome->is_here ? dsh_json_get(outcome->result, "blocks") : NULL)
        put_in_dock(desk_of(app), block, false);
    desk_of(app)->front->docked(app);
}

void desk_load_dock(dsh_desk *desk)
{
    cJSON_Delete(desk->dock);
    desk->dock = cJSON_CreateArray();
    desk->front->docked(app_of(desk));
    if (desk->session)
        dsh_desk_call(desk, (dsh_order){"workbench dock", .scope = DSH_TO_READ, .done = take_dock});
}

static cJSON *without_dock(cJSON *page)
{
    cJSON *blocks = dsh_json_get(page, "blocks");

    for (cJSON *block = blocks->child, *next; block; block = next) {
        next = block->next;
        if (is_docked(block))
            cJSON_Delete(cJSON_DetachItemViaPointer(blocks, block));
    }
    return page;
}

cJSON *dsh_desk_page(dsh_desk *desk, int64_t end)
{
    dsh_error err;
    DSH_BUF(json);

    if (desk->view->page(desk->view, desk->session, end, desk->front->page_limits, &json, &err) ==
        0)
        return without_dock(dsh_json_tree(json.str));
    desk->front->notice(app_of(desk), err.message, true);
    return NULL;
}

static void take_change(dsh_desk *desk, const char *json)
{
    g_autoptr(cJSON) change = dsh_json_tree(dsh_str_of(json));
    const char *op = dsh_json_string(change, "op", ""), *id = dsh_json_string(change, "id", "");
    cJSON *block = dsh_json_get(change, "block");
    struct app *app = app_of(desk);

    if (is_docked(block)) {
        put_in_dock(desk, block, true);
        desk->front->docked(app);
    } else if (dsh_same(op, "reset")) {
        desk->front->reset(app, without_dock(g_steal_pointer(&change)));
    } else if (dsh_same(op, "upsert")) {
        desk->front->upsert(app, cJSON_DetachItemViaPointer(change, block),
                            dsh_json_bool(change, "isNew", false));
    } else if (dsh_same(op, "append")) {
        desk->front->append(app, id, dsh_json_string(change, "member", ""),
                            dsh_json_string(change, "text", ""));
    } else if (dsh_same(op, "remove")) {
        desk->front->remove(app, id);
    }
}

void dsh_desk_feed(dsh_desk *desk)
{
    for (GQueue changes = desk_take_queue(desk, &desk->changes); changes.length;) {
        g_autofree char *json = g_queue_pop_head(&changes);

        if (desk->is_open)
            take_change(desk, json);
    }
}

static void post_change(void *data, dsh_str change)
{
    dsh_desk *desk = data;

    desk_enqueue(desk, &desk->changes, g_strndup(change.ptr, change.len));
}

void dsh_desk_unwatch(dsh_desk *desk)
{
    if (desk->watch)
        desk->view->unwatch(desk->view, g_steal_pointer(&desk->watch));
    dsh_desk_feed(desk);
}

/* Only a new watch gives the newest page together with exactly the changes that follow it. */
void dsh_desk_watch(dsh_desk *desk)
{
    dsh_error err;

    dsh_desk_unwatch(desk);
    desk->watch = desk->view->watch(desk->view, desk->session, desk->front->page_limits,
                                    post_change, desk, &err);
    if (!desk->watch)
        desk->front->notice(app_of(desk), err.message, true);
    dsh_desk_feed(desk);
}
