/* The mobile requests for lists: workspaces, which are the spaces, sessions and folders. */
#include "request.h"
#include <sys/stat.h>

enum {
    MAX_HITS = 20,
    SNIPPET_BYTES = 240,
    MAX_FOLDER_ENTRIES = 1000,
};

static cJSON *all_sessions(struct request *request)
{
    return request_call(request, "session list", "{'all':true,'limit':0}");
}

static void write_date(dsh_buf *reply, const char *key, int64_t seconds)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(seconds);
    g_autofree char *text = time ? g_date_time_format(time, "%FT%T.000Z") : NULL;

    dsh_jsonf(reply, "%s:%s", key, text ?: "1970-01-01T00:00:00.000Z");
}

/* A space has no dates of its own, so they are those of its folder and its sessions. */
static void write_workspace(const cJSON *space, const cJSON *sessions, dsh_buf *reply)
{
    const char *root = dsh_json_string(space, "root", "");
    struct stat folder = {0};

    stat(root, &folder);
    int64_t created = folder.st_mtime, updated = folder.st_mtime;

    dsh_jsonf(reply, "{'workspaceId':%s,'path':%s,'title':%s,'sessionIds':[",
              dsh_json_string(space, "id", ""), root, dsh_json_string(space, "name", ""));
    DSH_JSON_EACH(session, dsh_json_get(sessions, "sessions")) {
        if (!dsh_same(dsh_json_string(session, "root", NULL), root) ||
            dsh_same(dsh_json_string(session, "origin", NULL), "subagent"))
            continue;
        dsh_jsonf(reply, "%s", dsh_json_string(session, "id", ""));
        created = MIN(created, dsh_json_int(session, "createdAt", 0) / 1000);
        updated = MAX(updated, dsh_json_int(session, "updatedAt", 0) / 1000);
    }
    dsh_jsonf(reply, "]");
    write_date(reply, "createdAt", created);
    write_date(reply, "updatedAt", updated);
    dsh_jsonf(reply, "}");
}

static int workspaces(struct request *request)
{
    g_autoptr(cJSON) sessions = all_sessions(request);
    g_autoptr(cJSON) list = request_call(request, "space list", "{}");

    dsh_jsonf(request->reply, "'items':[");
    DSH_JSON_EACH(space, dsh_json_get(list, "spaces"))
        write_workspace(space, sessions, request->reply);
    dsh_jsonf(request->reply, "]");
    push_write_archived(request->gateway, request->reply);
    return list ? 0 : -1;
}

static int create_workspace(struct request *request)
{
    const char *path = request_need(request, "path");
    g_autoptr(cJSON) added = path ? request_call(request, "space add", "{'path':%s}", path) : NULL;
    g_autoptr(cJSON) sessions = added ? all_sessions(request) : NULL;

    dsh_jsonf(request->reply, "'created':%i,'workspace':", dsh_json_bool(added, "created", false));
    write_workspace(dsh_json_get(added, "space"), sessions, request->reply);
    return added ? 0 : -1;
}

static const char *choose_root(const struct request *request, const cJSON *spaces)
{
    const char *id = dsh_json_string(request->args, "workspaceId", NULL);
    const char *cwd = dsh_json_string(request->args, "cwd", NULL);

    if (!id && cwd)
        return cwd;
    DSH_JSON_EACH(space, dsh_json_get(spaces, "spaces"))
        if (!id || dsh_same(dsh_json_string(space, "id", NULL), id))
            return dsh_json_string(space, "root", NULL);
    return NULL;
}

int workspace_start_session(struct request *request)
{
    const dsh_sessions_v1 *sessions = request->gateway->sessions;
    g_autoptr(cJSON) spaces = request_call(request, "space list", "{}");
    const char *root = choose_root(request, spaces);
    g_autofree char *real = root && *root == '/' ? realpath(root, NULL) : NULL;
    DSH_BUF(options);

    if (!root)
        return dsh_fail(request->err, "workspace-not-found", "there is no such workspace");
    if (!real || !g_file_test(real, G_FILE_TEST_IS_DIR))
        return dsh_fail(request->err, "workspace-invalid-path", "'%s' is no folder", root);
    dsh_jsonf(&options, "{'cwd':%s}", real);
    request->session = sessions->create(sessions, options.str, request->err);
    return request->session ? 0 : -1;
}

static void write_session(struct gateway *gateway, const cJSON *session, dsh_buf *reply)
{
    static const char *const renamed[][2] = {
        {"setup", "agentPreset"}, {"parentSession", "parentSessionId"}, {"origin", "origin"}};
    const char *id = dsh_json_string(session, "id", ""),
               *title = dsh_json_string(session, "title",
                                        dsh_json_get(session, "error") ? "Damaged session" : "");
    DSH_LOCK(&gateway->lock);

    dsh_jsonf(reply, "{'sessionId':%s,'updatedAt':%ld,'running':%i,'blank':%i,'cwd':%s", id,
              dsh_json_int(session, "updatedAt", 0), g_hash_table_contains(gateway->running, id),
              dsh_json_bool(session, "blank", false), dsh_json_string(session, "root", ""));
    for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++)
        if (*dsh_json_string(session, renamed[i][0], ""))
            dsh_json_put(reply, renamed[i][1], dsh_json_get(session, renamed[i][0]));
    dsh_jsonf(reply, "'projections':{'asOfSeq':%ld,'values':{'title':%s}}}",
              dsh_json_int(session, "events", 0) - 1, *title ? title : NULL);
}

static int list_sessions(struct request *request)
{
    g_autoptr(cJSON) list = all_sessions(request);

    dsh_jsonf(request->reply, "'items':[");
    DSH_JSON_EACH(session, dsh_json_get(list, "sessions"))
        write_session(request->gateway, session, request->reply);
    dsh_jsonf(request->reply, "]");
    return list ? 0 : -1;
}

static int search(struct request *request)
{
    const char *query = request_need(request, "query");
    g_autoptr(cJSON) list =
        query ? request_call(request, "session search", "{'text':%s,'limit':%d}", query, MAX_HITS)
              : NULL;

    dsh_jsonf(request->reply, "'hasMore':%i,'items':[", dsh_json_bool(list, "more", false));
    DSH_JSON_EACH(session, dsh_json_get(list, "sessions")) {
        dsh_str snippet = dsh_str_of(dsh_json_string(session, "snippet", ""));

        dsh_jsonf(request->reply, "{'sessionId':%s,'snippet':%.*s}",
                  dsh_json_string(session, "id", ""),
                  DSH_STR_ARG(dsh_text_head(snippet, SNIPPET_BYTES)));
    }
    dsh_jsonf(request->reply, "]");
    return list ? 0 : -1;
}

static void write_folder(const char *path, dsh_buf *reply)
{
    g_autofree char *name = g_path_get_basename(path);

    dsh_jsonf(reply, "{'name':%s,'path':%s,'hidden':%i}", name, path, *name == '.');
}

static void write_crumbs(const char *path, dsh_buf *reply)
{
    g_autofree char *parent = g_path_get_dirname(path);

    if (!dsh_same(parent, path))
        write_crumbs(parent, reply);
    write_folder(path, reply);
}

static int directories(struct request *request)
{
    const char *home = g_get_home_dir();
    g_autofree char *path =
        g_canonicalize_filename(dsh_json_string(request->args, "path", home), home);
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);

    if (!dir)
        return dsh_fail_errno(request->err, "cannot list '%s'", path);
    for (const char *name; (name = g_dir_read_name(dir));) {
        g_autofree char *entry = g_build_filename(path, name, NULL);

        if (g_file_test(entry, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(found, g_steal_pointer(&entry));
    }
    dsh_texts_sort(found);
    dsh_jsonf(request->reply, "'path':%s,'home':%s,'truncated':%i,'crumbs':[", path, home,
              found->len > MAX_FOLDER_ENTRIES);
    write_crumbs(path, request->reply);
    dsh_jsonf(request->reply, "],'entries':[");
    for (guint i = 0; i < MIN(found->len, MAX_FOLDER_ENTRIES); i++)
        write_folder(found->pdata[i], request->reply);
    dsh_jsonf(request->reply, "]");
    return 0;
}

static int create_directory(struct request *request)
{
    const char *parent = request_need(request, "path"), *name = request_need(request, "name");

    if (!parent || !name)
        return -1;
    if (*parent != '/' || !*name || strchr(name, '/'))
        return dsh_fail(request->err, DSH_E_USAGE,
                        "give an absolute path, and a name without a slash");
    g_autofree char *path = g_build_filename(parent, name, NULL);

    dsh_jsonf(request->reply, "'path':%s", path);
    return mkdir(path, 0777) == 0 ? 0 : dsh_fail_errno(request->err, "cannot create '%s'", path);
}

const struct handler workspace_handlers[] = {
    {"workspaces", .answer = workspaces},
    {"workspace-create", create_workspace, .error = "workspace-invalid-path"},
    {"sessions", .answer = list_sessions},
    {"search", .answer = search},
    {"directories", directories, .error = "directory-unreadable"},
    {"directory-create", create_directory, .error = "workspace-invalid-path"},
    {0},
};
