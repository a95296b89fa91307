/* Pages of entries, read backwards from any point, and the summary of a session. */
#include "transcript.h"

enum {
    EVENTS_A_READ = 64
};

struct page {
    GQueue entries;    /* of struct entry, oldest first */
    GQueue newly_read; /* the same, and not yet known to fit */
    size_t bytes;
    int64_t deltas_from; /* seq; the chunks before it belong to replies that are whole */
};

struct entry {
    int64_t seq;
    char json[];
};

static int collect(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct page *page = data;
    DSH_BUF(json);

    if ((event->seq < page->deltas_from && dsh_same(event->type, DSH_EVENT_ASSISTANT_CHUNK)) ||
        !entry_write(NULL, event, &json))
        return 0;
    struct entry *entry = g_malloc(sizeof *entry + json.len + 1);

    entry->seq = event->seq;
    memcpy(entry->json, json.ptr, json.len + 1);
    g_queue_push_tail(&page->newly_read, entry);
    return 0;
}

static void page_clear(struct page *page)
{
    g_queue_clear_full(&page->entries, g_free);
    g_queue_clear_full(&page->newly_read, g_free);
}

/* Moves what was just read to the front of the page. False once the page is full. */
static bool take_newest(struct page *page, size_t max_entries, size_t max_bytes)
{
    for (const struct entry *entry; (entry = g_queue_peek_tail(&page->newly_read));) {
        page->bytes += strlen(entry->json);
        if (page->entries.length &&
            (page->entries.length >= max_entries || page->bytes > max_bytes))
            return false;
        g_queue_push_head(&page->entries, g_queue_pop_tail(&page->newly_read));
    }
    return true;
}

static int transcript_page(G_GNUC_UNUSED const dsh_transcript_v1 *self, dsh_session *session,
                           int64_t end, size_t max_entries, size_t max_bytes, dsh_buf *json,
                           dsh_error *err)
{
    g_autofree const char **all = entry_types(true);
    g_autofree const char **settled = entry_types(false);
    DSH_CLEANUP(page_clear) struct page page = {0};
    int64_t first = 0;

    for (const char *const *type =
             DSH_LIST(DSH_EVENT_ASSISTANT_MESSAGE, DSH_EVENT_LLM_RETRY, DSH_EVENT_STEP_END);
         *type; type++) {
        int64_t seq = session->latest(session, *type, NULL);

        page.deltas_from = MAX(page.deltas_from, seq);
    }
    int64_t count = session->next_seq(session);

    end = CLAMP(end, 0, count);
    for (int64_t to = end; to > 0 && !first; to -= EVENTS_A_READ) {
        if (session->read(session, to - EVENTS_A_READ, to, to > page.deltas_from ? all : settled,
                          collect, &page, err) < 0)
            return -1;
        if (!take_newest(&page, max_entries, max_bytes))
            first = ((struct entry *)page.entries.head->data)->seq;
    }
    dsh_jsonf(json, "{'first':%ld,'end':%ld,'entries':[", first, end);
    for (GList *link = page.entries.head; link; link = link->next) {
        dsh_str entry = dsh_str_of(((struct entry *)link->data)->json);

        dsh_jsonf(json, "%p", &entry);
    }
    dsh_jsonf(json, "]}");
    return 0;
}

static void write_latest(dsh_buf *json, const char *key, dsh_session *session, const char *type,
                         const char *member)
{
    g_autoptr(cJSON) data = dsh_session_latest(session, type);

    dsh_jsonf(json, "%s:%s", key, dsh_json_string(data, member, ""));
}

static void transcript_summary(G_GNUC_UNUSED const dsh_transcript_v1 *self, dsh_session *session,
                               dsh_buf *json)
{
    g_autoptr(cJSON) header = dsh_json_tree(session->header);
    g_autoptr(cJSON) archived = dsh_session_latest(session, DSH_EVENT_SESSION_ARCHIVED);
    g_autofree char *project = dsh_session_project(session);
    int64_t archived_at = session->latest(session, DSH_EVENT_SESSION_ARCHIVED, NULL);
    bool switched = session->latest(session, DSH_EVENT_MODEL_SELECTED, NULL) >
                    session->latest(session, DSH_EVENT_REQUEST_CONTEXT, NULL);

    dsh_jsonf(json, "{'id':%s,'root':%s,'project':%s", session->id, session->root(session),
              project);
    write_latest(json, "title", session, DSH_EVENT_SESSION_TITLE, "title");
    write_latest(json, "model", session,
                 switched ? DSH_EVENT_MODEL_SELECTED : DSH_EVENT_REQUEST_CONTEXT, "model");
    write_latest(json, "setup", session, DSH_EVENT_SETUP_SELECTED, "id");
    /* A fork of an archived session is not archived, nor is one that has been used since. */
    dsh_jsonf(json, "'archived':%i,'events':%ld,'blank':%i,'createdAt':%ld",
              dsh_json_bool(archived, "archived", false) &&
                  archived_at > session->latest(session, DSH_EVENT_SESSION_END_SEED, NULL) &&
                  archived_at > session->latest(session, DSH_EVENT_TURN_START, NULL),
              session->next_seq(session), session->latest(session, DSH_EVENT_TURN_START, NULL) < 0,
              dsh_json_int(header, "createdAt", 0));
    for (const char *const *key = DSH_LIST("parentSession", "origin"); *key; key++)
        if (dsh_json_string(header, *key, NULL))
            dsh_jsonf(json, "%s:%s", *key, dsh_json_string(header, *key, ""));
    dsh_jsonf(json, "}");
}

static int transcript_start(dsh_ctx *ctx, G_GNUC_UNUSED dsh_error *err)
{
    struct transcript *transcript = dsh_ctx_alloc(ctx, sizeof *transcript);

    *transcript =
        (struct transcript){{entry_write, transcript_page, transcript_summary, stats_write},
                            dsh_projection_new(ctx, &stats_type)};
    ctx->provide(ctx, DSH_TRANSCRIPT_V1, transcript);
    return 0;
}

DSH_PLUGIN(.id = "transcript", .summary = "Works out a session's transcript and statistics",
           .provides = DSH_LIST(DSH_TRANSCRIPT_V1), .start = transcript_start);
