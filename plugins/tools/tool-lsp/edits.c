/* After an edit, the errors that the file has now and did not have before. */
#include "lsp.h"

enum {
    MAX_ERRORS = 1000, /* that are compared */
    SHOWN_ERRORS = 10,
    MESSAGE_BYTES = 400,
    SEVERITY_ERROR = 1,
};

struct edit {
    cJSON *kind;
    dsh_buf real, before;
    bool existed;
};

struct problem {
    int64_t line; /* from 1 */
    char *message, *source;
};

static void edit_clear(struct edit **edit)
{
    if (!*edit)
        return;
    cJSON_Delete((*edit)->kind);
    dsh_buf_free(&(*edit)->real);
    dsh_buf_free(&(*edit)->before);
    g_free(*edit);
}
#define EDIT(name) DSH_CLEANUP(edit_clear) struct edit *name

static void problem_free(void *data)
{
    struct problem *problem = data;

    g_free(problem->message);
    g_free(problem->source);
    g_free(problem);
}

static void add_problem(GPtrArray *problems, int64_t line, const char *message)
{
    const struct problem problem = {line, g_strdup(message), NULL};

    g_ptr_array_add(problems, g_memdup2(&problem, sizeof problem));
}

static int list_published(struct server *server, const char *path, dsh_cancel *limit,
                          GPtrArray *problems, dsh_error *err)
{
    g_autoptr(cJSON) diagnostics = server_diagnostics(server, path, limit, err);

    DSH_JSON_EACH(item, diagnostics) {
        const cJSON *start = dsh_json_get(dsh_json_get(item, "range"), "start");

        if (dsh_json_int(item, "severity", SEVERITY_ERROR) == SEVERITY_ERROR)
            add_problem(problems, CLAMP(dsh_json_int(start, "line", 0), 0, G_MAXINT) + 1,
                        dsh_json_string(item, "message", ""));
    }
    return diagnostics ? 0 : -1;
}

/* typescript-language-server publishes nothing while a file stays clean, so it has to be asked. */
static int list_tsserver(struct server *server, const char *path, dsh_cancel *limit,
                         GPtrArray *problems, dsh_error *err)
{
    static const char *const checks[] = {"syntacticDiagnosticsSync", "semanticDiagnosticsSync"};
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        DSH_BUF(params);

        dsh_jsonf(&params, "{'command':'typescript.tsserverRequest','arguments':[%s,{'file':%s}]}",
                  checks[i], uri);
        g_autoptr(cJSON) reply =
            server_ask(server, "workspace/executeCommand", params.str, limit, err);

        if (!reply)
            return -1;
        DSH_JSON_EACH(item, dsh_json_get(reply, "body"))
            if (dsh_same(dsh_json_string(item, "category", ""), "error"))
                add_problem(problems, dsh_json_int(dsh_json_get(item, "start"), "line", 1),
                            dsh_json_string(item, "text", ""));
    }
    return 0;
}

static int list_problems(struct server *server, const struct edit *edit, const char *text,
                         dsh_cancel *limit, GPtrArray *problems, dsh_error *err)
{
    const char *path = edit->real.ptr;
    bool asks = dsh_json_bool(edit->kind, "tsserver", false);

    if (server_show(server, path, kind_language(edit->kind, path), text, limit, err) < 0 ||
        (asks ? list_tsserver : list_published)(server, path, limit, problems, err) < 0)
        return -1;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    guint count = g_strv_length(lines);

    g_ptr_array_set_size(problems, (int)MIN(problems->len, MAX_ERRORS));
    for (guint i = 0; i < problems->len; i++) {
        struct problem *problem = problems->pdata[i];

        if (problem->line >= 1 && problem->line <= count)
            problem->source = g_strndup(lines[problem->line - 1], MESSAGE_BYTES);
    }
    return 0;
}

static gboolean same_message(const void *a, const void *b)
{
    return dsh_same(((const struct problem *)a)->message, ((const struct problem *)b)->message);
}

static gboolean same_message_and_source(const void *a, const void *b)
{
    return same_message(a, b) &&
           dsh_same(((const struct problem *)a)->source, ((const struct problem *)b)->source);
}

/* Takes each pair out of both lists. Line numbers say nothing, since an edit moves lines. */
static void cancel_out(GPtrArray *before, GPtrArray *after, GEqualFunc same)
{
    for (guint i = 0, twin; i < after->len;) {
        if (g_ptr_array_find_with_equal_func(before, after->pdata[i], same, &twin)) {
            g_ptr_array_remove_index(before, twin);
            g_ptr_array_remove_index(after, i);
        } else {
            i++;
        }
    }
}

static int find_new(const struct lsp *lsp, dsh_call *call, const struct edit *edit,
                    dsh_cancel *limit, GPtrArray *after, dsh_error *err)
{
    g_autoptr(GPtrArray) before = g_ptr_array_new_with_free_func(problem_free);
    DSH_BUF(text);
    LEASE(lease);

    if (sight_read(lsp, call, edit->real.ptr, &text, NULL) < 0)
        return 0;
    if (pool_lend(lsp->pool, edit->kind, call->root, limit, &lease, err) < 0 ||
        server_drop_stale(lease.server, edit->real.ptr, limit, err) < 0)
        return -1;
    if (edit->existed &&
        list_problems(lease.server, edit, edit->before.ptr, limit, before, err) < 0) {
        /* The server must not be left with the old text. */
        server_mark_stale(lease.server, edit->real.ptr);
        return -1;
    }
    if (list_problems(lease.server, edit, text.ptr, limit, after, err) < 0)
        return -1;
    cancel_out(before, after, same_message_and_source);
    cancel_out(before, after, same_message);
    return 0;
}

static void write_problems(const struct lsp *lsp, const GPtrArray *problems, const char *shown,
                           bool with_prose, dsh_buf *remark)
{
    dsh_buf_puts(remark, with_prose ? "New errors:"
                                    : "New errors (their text could quote a file out of scope):");
    for (guint i = 0; i < MIN(problems->len, SHOWN_ERRORS); i++) {
        const struct problem *problem = problems->pdata[i];

        dsh_buf_printf(remark, "\n%s:%ld: ", shown, problem->line);
        sight_quote(lsp, with_prose ? problem->message : "error", MESSAGE_BYTES, remark);
    }
    if (problems->len > SHOWN_ERRORS)
        dsh_buf_printf(remark, "\n[%u more]", problems->len - SHOWN_ERRORS);
}

static void check_edit(const struct lsp *lsp, dsh_call *call, const struct edit *edit,
                       dsh_buf *remark)
{
    g_autoptr(dsh_cancel) limit = call->cancel->child(call->cancel, NULL, lsp->diagnostics_ms);
    g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(problem_free);
    dsh_error why = {0};

    if (find_new(lsp, call, edit, limit, problems, &why) < 0)
        dsh_buf_printf(remark, "Not checked for errors: %s.",
                       limit->timed_out(limit) ? "the language server is still busy" : why.message);
    else if (problems->len)
        write_problems(lsp, problems, dsh_call_shown_path(call, edit->real.ptr),
                       sight_admits_prose(lsp, call, limit), remark);
}

static bool is_edit(const dsh_call *call)
{
    return dsh_list_has(DSH_LIST("edit_file", "write_file"), call->tool->name);
}

/* It never stops an edit. */
static int remember_before(void *data, dsh_call *call, G_GNUC_UNUSED dsh_error *err)
{
    struct lsp *lsp = data;
    dsh_error why = {0};

    if (!is_edit(call))
        return 0;
    g_autofree char *path = dsh_json_unquote(dsh_json_member(call->args, "path"));
    cJSON *kind = path ? kinds_find(&lsp->kinds, call->root, path) : NULL;

    if (!kind)
        return 0;
    EDIT(edit) = g_new0(struct edit, 1);

    edit->kind = kind;
    if (lsp->spaces->resolve(lsp->spaces, call->session, call->root, path, DSH_ACCESS_READ,
                             &edit->real, NULL) < 0 ||
        !kind_language(kind, edit->real.ptr))
        return 0;
    edit->existed = sight_read(lsp, call, edit->real.ptr, &edit->before, &why) == 0;
    DSH_LOCK(&lsp->lock);

    if (edit->existed || dsh_error_is(&why, "not_found"))
        g_hash_table_insert(lsp->edits, call, g_steal_pointer(&edit));
    return 0;
}

static struct edit *take_edit(struct lsp *lsp, const dsh_call *call)
{
    DSH_LOCK(&lsp->lock);
    struct edit *edit = g_hash_table_lookup(lsp->edits, call);

    g_hash_table_remove(lsp->edits, call);
    return edit;
}

static int add_remark(void *data, dsh_call *call, dsh_str value, dsh_buf *changed,
                      G_GNUC_UNUSED dsh_error *err)
{
    EDIT(edit) = take_edit(data, call);
    DSH_BUF(remark);
    DSH_BUF(quoted);

    if (edit)
        check_edit(data, call, edit, &remark);
    /* A filter that blocked the remark later would make a saved edit look failed. */
    if (!remark.len || dsh_make_showable(((struct lsp *)data)->ctx, &remark, NULL) < 0)
        return 0;
    dsh_json_quote(&quoted, remark.str);
    dsh_json_with(changed, value, DSH_VALUE_REMARK, quoted.str);
    return 1;
}

static void forget_edit(void *data, dsh_call *call)
{
    struct edit *edit = take_edit(data, call);

    edit_clear(&edit);
}

int edits_watch(struct lsp *lsp, dsh_error *err)
{
    static const dsh_tool_hooks hooks = {
        .intent = remember_before, .filter_result = add_remark, .outcome = forget_edit};

    return dsh_ctx_add_tool_hooks(lsp->ctx, &hooks, lsp, err);
}
