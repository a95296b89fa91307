/* A subfolder's instructions join the end of the history when the model first touches the folder.
 * The history itself says which were sent, so a resume repeats none, and a compaction loses none
 * for good. */
#include "instructions.h"
#include <dsh/agent.h>

enum {
    MAX_COMMAND_WORDS = 64
};

struct told {
    GHashTable *sent;    /* the folders whose files the history has; NULL until it is asked */
    GHashTable *skipped; /* those that had nothing to send in this turn */
    int64_t turn;
};

struct touches {
    const char *root;
    GPtrArray *folders; /* real paths, each after its parent */
};

/* What a dependency tells its own contributors is no instruction for this project. */
static bool is_foreign(const char *name)
{
    return dsh_list_has(DSH_LIST("node_modules", "site-packages", "vendor", ".git"), name);
}

static void touch(const struct touches *touches, const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, touches->root);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *real = realpath(g_file_test(path, G_FILE_TEST_IS_DIR) ? path : parent, NULL);

    if (!real || !dsh_path_within(real, touches->root))
        return;
    for (const char *end = real + strlen(touches->root); *end;) {
        end = strchrnul(end + 1, '/');
        g_autofree char *folder = g_strndup(real, (size_t)(end - real));

        if (is_foreign(strrchr(folder, '/') + 1))
            return;
        if (!g_ptr_array_find_with_equal_func(touches->folders, folder, g_str_equal, NULL))
            g_ptr_array_add(touches->folders, g_steal_pointer(&folder));
    }
}

static int touch_by_call(void *touches, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    g_autofree char *text =
        dsh_json_unquote(dsh_json_member(dsh_json_member(event->line, "data"), "arguments"));
    g_autoptr(cJSON) args = dsh_json_parse(dsh_str_of(text ?: ""), NULL);
    g_auto(GStrv) words =
        g_strsplit_set(dsh_json_string(args, "command", ""), " \t\n;&|<>()\"'", MAX_COMMAND_WORDS);

    if (dsh_json_string(args, "path", NULL))
        touch(touches, dsh_json_string(args, "path", NULL));
    /* A bare word, such as `test` in `npm test`, is a folder only after cd. */
    for (char **word = words; *word; word++)
        if (strchr(*word, '/') || (word > words && dsh_same(word[-1], "cd")))
            touch(touches, *word);
    return 0;
}

static int note_sent(void *sent, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    dsh_str source = dsh_json_member(dsh_event_message(event), "source");
    char *folder = dsh_json_unquote(dsh_json_member(source, "instructionsOf"));

    if (folder)
        g_hash_table_add(sent, folder);
    return 0;
}

static int send_files(const struct instructions *instructions, dsh_session *session,
                      const char *folder, const char *files, dsh_error *err)
{
    g_autofree char *below = g_utf8_make_valid(folder + strlen(session->root(session)) + 1, -1);
    g_autofree char *name = g_markup_printf_escaped("instructions for %s/", below);
    char id[DSH_UUID_SIZE];
    DSH_BUF(text);
    DSH_BUF(data);

    dsh_buf_printf(&text,
                   "<context name=\"%s\">\nFollow these too for the files in that folder. Where "
                   "instructions differ, the deeper folder's hold.%s\n</context>",
                   name, files);
    dsh_uuid(id);
    dsh_jsonf(&data,
              "{'id':%s,'role':'user','content':[{'type':'text','text':%s}],"
              "'source':{'kind':'plugin','plugin':%s,'context':%s,'instructionsOf':%s}}",
              id, text.ptr, instructions->ctx->row, name, folder);
    if (dsh_filter_json(instructions->ctx, DSH_TEXT_MESSAGE, &data, err) < 0)
        return -1;
    return session->append_message(session, DSH_EVENT_USER_MESSAGE, data.str, -1, -1, err);
}

static int tell_folder(const struct instructions *instructions, dsh_session *session,
                       struct told *told, const char *folder, dsh_error *err)
{
    DSH_BUF(files);
    DSH_BUF(faults);

    if (g_hash_table_contains(told->sent, folder) || g_hash_table_contains(told->skipped, folder))
        return 0;
    gather_subfolder(instructions, session, folder, &files, &faults);
    gather_report(instructions, session, faults.str);
    if (files.len && send_files(instructions, session, folder, files.ptr, err) < 0)
        return -1;
    g_hash_table_add(files.len ? told->sent : told->skipped, g_strdup(folder));
    return 0;
}

static GHashTable *folder_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static int told_update(struct told *told, const dsh_turn *turn, dsh_error *err)
{
    if (told->turn != turn->turn)
        g_clear_pointer(&told->skipped, g_hash_table_unref);
    told->turn = turn->turn;
    told->skipped = told->skipped ?: folder_set_new();
    if (told->sent)
        return 0;
    told->sent = folder_set_new();
    return dsh_session_history(turn->session, note_sent, told->sent, err);
}

static int before_request(void *data, const dsh_turn *turn, dsh_error *err)
{
    const struct instructions *instructions = data;
    dsh_session *session = turn->session;
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    struct touches touches = {session->root(session), folders};
    int64_t last_reply = session->latest(session, DSH_EVENT_ASSISTANT_MESSAGE, NULL);

    if (session->read(session, last_reply + 1, session->next_seq(session),
                      DSH_LIST(DSH_EVENT_TOOL_CALL), touch_by_call, &touches, err) < 0)
        return -1;
    if (!folders->len)
        return 0;
    DSH_PROJECT(struct told, told, instructions->told, session, err);

    if (!told || told_update(told, turn, err) < 0)
        return -1;
    for (guint i = 0; i < folders->len; i++)
        if (tell_folder(instructions, session, told, folders->pdata[i], err) < 0)
            return -1;
    return 0;
}

static void told_clear(void *state)
{
    struct told *told = state;

    g_clear_pointer(&told->sent, g_hash_table_unref);
    g_clear_pointer(&told->skipped, g_hash_table_unref);
}

static int forget_if_rewritten(void *told, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    if (dsh_event_replaces(event))
        told_clear(told);
    return 0;
}

void subfolders_listen(struct instructions *instructions)
{
    static const char *const events[] = {DSH_EVENT_USER_MESSAGE, NULL};
    static const dsh_projection_type told = {sizeof(struct told), events, forget_if_rewritten,
                                             told_clear};
    static const dsh_agent_hooks_v1 hooks = {.before_request = before_request};

    instructions->told = dsh_projection_new(instructions->ctx, &told);
    dsh_ctx_listen(instructions->ctx, DSH_AGENT_HOOKS_V1, &hooks, instructions);
}
