#include "record.h"

static void note_first(struct record *record, dsh_str message)
{
    if (!dsh_str_is(dsh_json_member(dsh_json_member(message, "source"), "context"),
                    "\"" PERMISSION_FACT "\""))
        return;
    g_autoptr(cJSON) tree = dsh_json_tree(message);
    DSH_BUF(text);

    dsh_message_text(tree, &text);
    const char *lead = strstr(text.ptr, PERMISSION_LEAD);

    g_strlcpy(record->first, lead ? lead + strlen(PERMISSION_LEAD) : "", sizeof record->first);
    *strchrnul(record->first, ':') = '\0';
}

static int record_apply(void *state, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct record *record = state;

    if (dsh_same(event->type, DSH_EVENT_PERMISSION_PRESET)) {
        g_autofree char *name = dsh_json_unquote(dsh_json_member(event->data, "preset"));

        g_strlcpy(record->chosen, name ?: "", sizeof record->chosen);
        record->in_doubt = !*record->chosen;
    } else if (dsh_same(event->type, DSH_EVENT_SESSION_LOST)) {
        record->in_doubt |= !dsh_json_member(event->data, "was").len;
    } else if (dsh_same(event->type, DSH_EVENT_REQUEST_HEADER)) {
        record->begun = true;
    } else if (!record->begun && !*record->first) {
        note_first(record, event->data);
    }
    return 0;
}

static const char *const events[] = {DSH_EVENT_PERMISSION_PRESET, DSH_EVENT_SESSION_LOST,
                                     DSH_EVENT_REQUEST_HEADER, DSH_EVENT_USER_MESSAGE, NULL};
const dsh_projection_type record_type = {sizeof(struct record), events, record_apply, NULL};

struct record record_of(dsh_projection *records, dsh_session *session)
{
    if (!session)
        return (struct record){0};
    DSH_PROJECT(struct record, record, records, session, NULL);

    return record ? *record : (struct record){.in_doubt = true};
}
