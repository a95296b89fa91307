/* The messages that wait for a turn or a step. Each change is logged, then folded back in. */
#include "agent.h"

enum {
    MAX_WAITING = 1000
};

struct item {
    char *id;
    char *message;
    dsh_delivery delivery;
};

struct inbox {
    GPtrArray *items; /* NULL until an event has been folded */
};

static const char *const placements[] = {
    [DSH_QUEUE] = "queued", [DSH_STEER] = "steering", [DSH_INJECT] = "context"};

static void item_free(void *data)
{
    struct item *item = data;

    g_free(item->id);
    g_free(item->message);
    g_free(item);
}

static guint inbox_length(const struct inbox *inbox)
{
    return inbox->items ? inbox->items->len : 0;
}

static struct item *find_item(const struct inbox *inbox, const char *id)
{
    for (guint i = 0; i < inbox_length(inbox); i++)
        if (dsh_same(((struct item *)inbox->items->pdata[i])->id, id))
            return inbox->items->pdata[i];
    return NULL;
}

/* An inserted message takes the place of one with its id. */
static void insert_item(struct inbox *inbox, dsh_str message, const char *placement)
{
    g_autofree char *id = dsh_json_unquote(dsh_json_member(message, "id"));
    struct item *item = find_item(inbox, id);

    if (!item) {
        item = g_new0(struct item, 1);
        item->id = g_steal_pointer(&id);
        g_ptr_array_add(inbox->items, item);
    }
    g_free(item->message);
    item->message = g_strndup(message.ptr, message.len);
    for (size_t i = 0; i < G_N_ELEMENTS(placements); i++)
        if (dsh_same(placement, placements[i]))
            item->delivery = (dsh_delivery)i;
}

static void remove_item(struct inbox *inbox, dsh_str quoted_id)
{
    g_autofree char *id = dsh_json_unquote(quoted_id);

    g_ptr_array_remove(inbox->items, find_item(inbox, id));
}

/* A message leaves the inbox by entering the history, so no crash can lose or repeat it. */
static int inbox_apply(void *state, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct inbox *inbox = state;

    if (!inbox->items)
        inbox->items = g_ptr_array_new_with_free_func(item_free);
    if (dsh_same(event->type, DSH_EVENT_SESSION_END_SEED)) {
        g_ptr_array_set_size(inbox->items, 0);
    } else if (dsh_same(event->type, DSH_EVENT_USER_MESSAGE)) {
        remove_item(inbox, dsh_json_member(event->data, "id"));
    } else {
        g_autofree char *placement = dsh_json_unquote(dsh_json_member(event->data, "placement"));
        dsh_json_walk inserted = {.rest = dsh_json_member(event->data, "inserted")};

        remove_item(inbox, dsh_json_member(event->data, "removedId"));
        while (dsh_json_next(&inserted))
            insert_item(inbox, inserted.value, placement);
    }
    return 0;
}

static void inbox_clear(void *state)
{
    g_clear_pointer(&((struct inbox *)state)->items, g_ptr_array_unref);
}

const dsh_projection_type inbox_type = {
    .size = sizeof(struct inbox),
    .events = DSH_LIST(DSH_EVENT_INBOX_SPLICED, DSH_EVENT_USER_MESSAGE, DSH_EVENT_SESSION_END_SEED),
    .apply = inbox_apply,
    .clear = inbox_clear,
};

static const char *target_of(dsh_delivery delivery)
{
    return delivery == DSH_QUEUE ? "next-turn" : "next-step";
}

static int log_insert(dsh_session *session, dsh_str message, dsh_delivery delivery, dsh_error *err)
{
    return dsh_session_log(session, err, DSH_EVENT_INBOX_SPLICED,
                           "{'target':%s,'placement':%s,'inserted':[%p]}", target_of(delivery),
                           placements[delivery], &message);
}

int inbox_add(const struct agent *agent, dsh_session *session, dsh_str message,
              dsh_delivery delivery, dsh_error *err)
{
    DSH_PROJECT(struct inbox, inbox, agent->inboxes, session, err);

    if (!inbox)
        return -1;
    if ((size_t)delivery >= G_N_ELEMENTS(placements))
        return dsh_fail(err, "invalid_value", "there is no delivery %d", delivery);
    if (inbox_length(inbox) >= MAX_WAITING)
        return dsh_fail(err, "agent_busy", "%d messages are waiting already", MAX_WAITING);
    return log_insert(session, message, delivery, err);
}

bool inbox_has(const struct agent *agent, dsh_session *session, dsh_delivery delivery)
{
    DSH_PROJECT(struct inbox, inbox, agent->inboxes, session, NULL);

    for (guint i = 0; inbox && i < inbox_length(inbox); i++)
        if (((struct item *)inbox->items->pdata[i])->delivery == delivery)
            return true;
    return false;
}

int inbox_claim(const struct agent *agent, dsh_session *session, bool starts_turn, dsh_error *err)
{
    DSH_PROJECT(struct inbox, inbox, agent->inboxes, session, err);

    if (!inbox)
        return -1;
    for (guint i = 0; i < inbox_length(inbox); i++) {
        const struct item *item = inbox->items->pdata[i];

        if (item->delivery == DSH_QUEUE && !starts_turn)
            continue;
        starts_turn &= item->delivery != DSH_QUEUE;
        if (session->append_message(session, DSH_EVENT_USER_MESSAGE, dsh_str_of(item->message), -1,
                                    -1, err) < 0 ||
            message_set_title(session, item->message, err) < 0)
            return -1;
    }
    return 0;
}

int inbox_list(const dsh_agent_v1 *self, dsh_session *session, dsh_buf *json, dsh_error *err)
{
    DSH_PROJECT(struct inbox, inbox, ((const struct agent *)self)->inboxes, session, err);

    if (!inbox)
        return -1;
    dsh_jsonf(json, "[");
    for (guint i = 0; i < inbox_length(inbox); i++) {
        const struct item *item = inbox->items->pdata[i];
        dsh_str message = dsh_str_of(item->message);

        dsh_jsonf(json, "{'id':%s,'placement':%s,'message':%p}", item->id,
                  placements[item->delivery], &message);
    }
    dsh_jsonf(json, "]");
    return 0;
}

static int replace_text(const struct agent *agent, dsh_session *session, const struct item *item,
                        const char *text, dsh_error *err)
{
    dsh_str old = dsh_str_of(item->message);
    DSH_BUF(content);
    DSH_BUF(edited);

    if (!text || !text[strspn(text, " \t\r\n")])
        return dsh_fail(err, "invalid_value", "the message is empty; remove it instead");
    dsh_jsonf(&content, "[{'type':'text','text':%s}", text);
    for (dsh_json_walk block = {.rest = dsh_json_member(old, "content")}; dsh_json_next(&block);)
        if (!dsh_str_is(dsh_json_member(block.value, "type"), "\"text\"") ||
            dsh_json_member(block.value, "reference").len)
            dsh_jsonf(&content, "%p", &block.value);
    dsh_jsonf(&content, "]");
    if (dsh_filter_json(agent->ctx, DSH_TEXT_MESSAGE, &content, err) < 0)
        return -1;
    dsh_json_with(&edited, old, "content", content.str);
    return log_insert(session, edited.str, item->delivery, err);
}

int inbox_edit(const struct agent *agent, dsh_session *session, const char *id, const char *action,
               const char *text, dsh_error *err)
{
    DSH_PROJECT(struct inbox, inbox, agent->inboxes, session, err);
    const struct item *item = inbox ? find_item(inbox, id) : NULL;

    if (!inbox)
        return -1;
    if (!item)
        return dsh_fail(err, "not_pending", "that message is no longer waiting");
    if (dsh_same(action, "edit"))
        return replace_text(agent, session, item, text, err);
    if (dsh_same(action, "steer"))
        return log_insert(session, dsh_str_of(item->message), DSH_STEER, err);
    if (dsh_same(action, "remove"))
        return dsh_session_log(session, err, DSH_EVENT_INBOX_SPLICED,
                               "{'target':%s,'removedId':%s,'removedCount':1,'inserted':[]}",
                               target_of(item->delivery), id);
    return dsh_fail(err, "invalid_value", "the action must be edit, remove or steer");
}
