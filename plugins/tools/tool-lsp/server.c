#include "server.h"
#include <dshlib/rpc.h>
#include <stdatomic.h>

enum {
    UNASKED_SEND_MS = 200,
    LOOK_MS = 5,
    SETTLE_MS = 300, /* diagnostics that name no version may come in several parts */
    MAX_DOCUMENTS = 32,
};

/* A string, so that it is none of the ids that dsh_rpc gives out. */
#define START_ID "\"start\""

struct document {
    char *text;
    dsh_file_stamp stamp;
    int64_t version;
    cJSON *diagnostics; /* NULL until they are published for this version */
    int64_t settled_at;
};

struct server {
    char *name;
    dsh_child *child;
    dsh_hooks *sandbox; /* held, since the child is the sandbox's */
    dsh_rpc rpc;
    dsh_cancel *ended;
    pthread_t reader;
    bool has_reader;
    atomic_bool ready;
    int64_t last_version;
    pthread_mutex_t write_lock;
    pthread_mutex_t lock;  /* the reader looks documents up, and sets their diagnostics */
    GHashTable *documents; /* by real path */
    bool names_versions;
};

static void document_free(void *data)
{
    struct document *document = data;

    g_free(document->text);
    cJSON_Delete(document->diagnostics);
    g_free(document);
}

static int fail_ended(const struct server *server, dsh_error *err)
{
    return dsh_fail(err, "server_ended",
                    "the language server '%s' ended; run it with bash to see whether it works in "
                    "the sandbox",
                    server->name);
}

static int send_message(void *data, dsh_str message, dsh_cancel *cancel, dsh_error *err)
{
    struct server *server = data;
    g_autoptr(dsh_cancel) limit =
        server->ended->child(server->ended, cancel, cancel ? 0 : UNASKED_SEND_MS);
    DSH_LOCK(&server->write_lock);
    DSH_BUF(frame);

    dsh_rpc_frame(&server->rpc, message, &frame);
    if (server->child->write(server->child, frame.str, limit, NULL) == 0)
        return 0;
    /* Half a message may have gone out. */
    server->ended->fire(server->ended);
    return dsh_cancel_check(cancel, err) < 0 ? -1 : fail_ended(server, err);
}

static void keep_diagnostics(struct server *server, dsh_str params)
{
    g_autoptr(cJSON) said = dsh_json_tree(params);
    g_autofree char *path = g_filename_from_uri(dsh_json_string(said, "uri", ""), NULL, NULL);
    int64_t version = dsh_json_int(said, "version", -1);
    DSH_LOCK(&server->lock);
    struct document *document = path ? g_hash_table_lookup(server->documents, path) : NULL;

    /* From a server that names versions, diagnostics without one only follow a close. */
    server->names_versions |= version >= 0;
    if (!document || (server->names_versions && version != document->version))
        return;
    cJSON_Delete(document->diagnostics);
    document->diagnostics = cJSON_Duplicate(dsh_json_get(said, "diagnostics"), true);
    document->settled_at = dsh_clock_ms() + (version < 0 ? SETTLE_MS : 0);
}

/* A server may ask for nothing: no edit, no command and no setting. */
static void handle_message(void *data, const char *method, dsh_str id, dsh_str params)
{
    struct server *server = data;

    if (id.len)
        dsh_rpc_refuse(&server->rpc, id, DSH_RPC_NO_SUCH_METHOD, "not supported");
    else if (dsh_same(method, "textDocument/publishDiagnostics"))
        keep_diagnostics(server, params);
}

static void take_message(void *data, dsh_str message)
{
    struct server *server = data;

    if (dsh_json_check(message, NULL) < 0)
        return;
    if (server->ready || !dsh_str_is(dsh_json_member(message, "id"), START_ID))
        dsh_rpc_feed(&server->rpc, message);
    else if (dsh_json_member(message, "result").len)
        server->ready =
            dsh_rpc_notify(&server->rpc, "initialized", dsh_str_of("{}"), NULL, NULL) == 0;
    else
        server->ended->fire(server->ended);
}

static void *read_messages(void *data)
{
    struct server *server = data;
    DSH_BUF(bytes);

    for (size_t had = 0; server->child->read(server->child, &bytes, server->ended, NULL) > 0;
         had = bytes.len)
        if (dsh_rpc_take(&server->rpc, &bytes, bytes.len - had, take_message, server, NULL) < 0)
            break;
    server->ended->fire(server->ended);
    dsh_rpc_set_closed(&server->rpc, true);
    return NULL;
}

/* No call waits for the answer, so a slow start goes on after the call that caused it. */
static int send_initialize(struct server *server, const cJSON *kind, const char *root,
                           dsh_error *err)
{
    g_autofree char *uri = g_filename_to_uri(root, NULL, NULL);
    const cJSON *options = dsh_json_get(kind, "options");
    DSH_BUF(message);

    dsh_jsonf(&message,
              "{'jsonrpc':'2.0','id':'start','method':'initialize','params':{'processId':null,"
              "'rootUri':%s,'workspaceFolders':[{'uri':%s,'name':'space'}],"
              "'capabilities':{'textDocument':{'publishDiagnostics':{'versionSupport':true},"
              "'hover':{'contentFormat':['plaintext']}}}",
              uri, uri);
    if (options)
        dsh_json_put(&message, "initializationOptions", options);
    dsh_jsonf(&message, "}}");
    return send_message(server, message.str, NULL, err);
}

/* It belongs to no session, so it gets nothing that one was granted. */
static dsh_child *spawn(const dsh_sandbox_v1 *sandbox, const cJSON *kind, const char *root,
                        dsh_error *err)
{
    const char *strength = sandbox ? sandbox->strength(sandbox, NULL, root, err) : "";
    g_autoptr(GPtrArray) argv = g_ptr_array_new();

    if (!strength)
        return NULL;
    if (!dsh_same(strength, DSH_SANDBOX_FULL)) {
        dsh_error_set(err, "sandbox_unavailable",
                      "a language server starts unasked, so it needs the full sandbox; "
                      "`dshc doctor` says how to get it");
        return NULL;
    }
    g_ptr_array_add(argv, (char *)dsh_json_string(kind, "command", ""));
    DSH_JSON_EACH(argument, dsh_json_get(kind, "args"))
        g_ptr_array_add(argv, argument->valuestring);
    g_ptr_array_add(argv, NULL);
    const dsh_process_spec spec = {
        .argv = (const char *const *)argv->pdata,
        .cwd = root,
        .flags = DSH_PROCESS_STDIN | DSH_PROCESS_STDOUT | DSH_PROCESS_INHERIT_ENV,
    };

    return sandbox->start(sandbox, NULL, root, &spec, err);
}

struct server *server_start(dsh_ctx *ctx, const cJSON *kind, const char *root, dsh_error *err)
{
    DSH_ACQUIRE(dsh_sandbox_v1, sandbox, ctx, DSH_SANDBOX_V1);
    dsh_child *child = spawn(sandbox, kind, root, err);

    if (!child)
        return NULL;
    struct server *server = g_new0(struct server, 1);

    server->name = g_path_get_basename(dsh_json_string(kind, "command", ""));
    server->child = child;
    server->sandbox = g_steal_pointer(&sandbox_held);
    server->rpc = (dsh_rpc){
        .send = send_message, .handle = handle_message, .data = server, .protocol = DSH_RPC_LSP};
    server->ended = ctx->stopping->child(ctx->stopping, NULL, 0);
    server->documents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, document_free);
    server->has_reader = dsh_thread_start(&server->reader, read_messages, server, err) == 0;
    if (server->has_reader && send_initialize(server, kind, root, err) == 0)
        return server;
    server_free(server);
    return NULL;
}

void server_free(struct server *server)
{
    server->ended->fire(server->ended);
    if (server->has_reader)
        pthread_join(server->reader, NULL);
    server->child->release(server->child);
    server->sandbox->release(server->sandbox);
    server->ended->release(server->ended);
    g_hash_table_unref(server->documents);
    g_free(server->name);
    g_free(server);
}

bool server_has_ended(struct server *server)
{
    return server->ended->fired(server->ended);
}

static int wait_a_moment(struct server *server, dsh_cancel *cancel, dsh_error *err)
{
    if (server_has_ended(server))
        return fail_ended(server, err);
    return dsh_wait_fd(-1, 0, LOOK_MS, cancel, err);
}

/* Returns the new version, or 0 if the server has this text already. */
static int64_t record_text(struct server *server, const char *path, const char *text, bool *is_new)
{
    DSH_LOCK(&server->lock);
    struct document *document = g_hash_table_lookup(server->documents, path);

    if ((*is_new = !document)) {
        document = g_new0(struct document, 1);
        g_hash_table_insert(server->documents, g_strdup(path), document);
    }
    dsh_file_changed(path, &document->stamp);
    if (dsh_same(document->text, text))
        return 0;
    g_free(document->text);
    document->text = g_strdup(text);
    g_clear_pointer(&document->diagnostics, cJSON_Delete);
    return document->version = ++server->last_version;
}

static void list_directives(const char *text, dsh_buf *directives)
{
    for (dsh_str rest = dsh_str_of(text), line; dsh_text_next_line(&rest, &line);)
        if (dsh_str_is(dsh_text_head(dsh_text_trim(line), 1), "#"))
            dsh_buf_add(directives, line);
}

/* Newer releases of clangd first judge a change by the headers that the file had before. So a C
 * file whose directives have changed is forgotten, to be opened anew. */
static bool forget_if_includes_differ(struct server *server, const char *path, const char *language,
                                      const char *text)
{
    DSH_LOCK(&server->lock);
    const struct document *document = g_hash_table_lookup(server->documents, path);
    DSH_BUF(before);
    DSH_BUF(after);

    if (!document || !dsh_list_has(DSH_LIST("c", "cpp"), language))
        return false;
    list_directives(document->text, &before);
    list_directives(text, &after);
    return !dsh_str_equal(before.str, after.str) && g_hash_table_remove(server->documents, path);
}

static int send_close(struct server *server, const char *uri, dsh_cancel *cancel, dsh_error *err)
{
    DSH_BUF(params);

    dsh_jsonf(&params, "{'textDocument':{'uri':%s}}", uri);
    return dsh_rpc_notify(&server->rpc, "textDocument/didClose", params.str, cancel, err);
}

int server_show(struct server *server, const char *path, const char *language, const char *text,
                dsh_cancel *cancel, dsh_error *err)
{
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
    DSH_BUF(params);
    bool is_new;

    while (!server->ready)
        if (wait_a_moment(server, cancel, err) < 0)
            return -1;
    if (forget_if_includes_differ(server, path, language, text) &&
        send_close(server, uri, NULL, err) < 0)
        return -1;
    int64_t version = record_text(server, path, text, &is_new);

    if (!version)
        return 0;
    dsh_jsonf(&params, "{'textDocument':{'uri':%s,'version':%ld", uri, version);
    /* Without wantDiagnostics, clangd may skip a version. */
    if (is_new)
        dsh_jsonf(&params, "'languageId':%s,'text':%s}}", language, text);
    else
        dsh_jsonf(&params, "},'contentChanges':[{'text':%s}],'wantDiagnostics':true}", text);
    /* A spent time limit must not stop this, or the record above would be wrong. */
    return dsh_rpc_notify(&server->rpc, is_new ? "textDocument/didOpen" : "textDocument/didChange",
                          params.str, cancel->fired(cancel) ? NULL : cancel, err);
}

void server_mark_stale(struct server *server, const char *path)
{
    DSH_LOCK(&server->lock);
    struct document *document = g_hash_table_lookup(server->documents, path);

    if (document)
        document->stamp = (dsh_file_stamp){.size = -1};
}

static GPtrArray *forget_stale(struct server *server, const char *kept)
{
    GPtrArray *uris = g_ptr_array_new_with_free_func(g_free);
    DSH_LOCK(&server->lock);
    bool full = g_hash_table_size(server->documents) > MAX_DOCUMENTS;
    GHashTableIter each;
    void *path, *value;

    for (g_hash_table_iter_init(&each, server->documents);
         g_hash_table_iter_next(&each, &path, &value);) {
        struct document *document = value;

        if (!dsh_same(path, kept) && (full || dsh_file_changed(path, &document->stamp))) {
            g_ptr_array_add(uris, g_filename_to_uri(path, NULL, NULL));
            g_hash_table_iter_remove(&each);
        }
    }
    return uris;
}

int server_drop_stale(struct server *server, const char *kept, dsh_cancel *cancel, dsh_error *err)
{
    g_autoptr(GPtrArray) uris = forget_stale(server, kept);

    for (guint i = 0; i < uris->len; i++)
        if (send_close(server, uris->pdata[i], cancel, err) < 0)
            return -1;
    return 0;
}

cJSON *server_ask(struct server *server, const char *method, dsh_str params, dsh_cancel *cancel,
                  dsh_error *err)
{
    DSH_BUF(result);

    if (dsh_rpc_call(&server->rpc, method, params, cancel, &result, err) == 0)
        return dsh_json_parse(result.str, err);
    /* Its own words could quote any file. */
    if (dsh_error_is(err, "rpc_error"))
        dsh_error_set(err, "rpc_error", "the language server '%s' could not answer %s here",
                      server->name, method);
    else if (dsh_error_is(err, "disconnected"))
        fail_ended(server, err);
    return NULL;
}

static cJSON *settled_diagnostics(struct server *server, const char *path)
{
    DSH_LOCK(&server->lock);
    const struct document *document = g_hash_table_lookup(server->documents, path);

    return dsh_clock_ms() < document->settled_at ? NULL
                                                 : cJSON_Duplicate(document->diagnostics, true);
}

cJSON *server_diagnostics(struct server *server, const char *path, dsh_cancel *cancel,
                          dsh_error *err)
{
    cJSON *diagnostics;

    while (!(diagnostics = settled_diagnostics(server, path)))
        if (wait_a_moment(server, cancel, err) < 0)
            return NULL;
    return diagnostics;
}
