#include "commands.h"

static const char *const term_names[] = {"run", "session", "space"};

static int list_run(void *data, dsh_invocation *call, dsh_buf *result, G_GNUC_UNUSED dsh_error *err)
{
    dsh_jsonf(result, "{'grants':[");
    for (enum term term = 0; term < TERM_COUNT; term++) {
        g_autoptr(cJSON) grants = ledger_read(data, term, call->session, call->cwd);

        EACH_KIND(kind)
        DSH_JSON_EACH(value, dsh_json_get(grants, kind->key))
            dsh_jsonf(result, "{'kind':%s,'value':%s,'for':%s}", kind->option, value->valuestring,
                      term_names[term]);
    }
    dsh_jsonf(result, "]}");
    return 0;
}

static void list_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);

    if (!cJSON_GetArraySize(dsh_json_get(tree, "grants")))
        dsh_buf_puts(text, "Nothing is granted here.\n");
    DSH_JSON_EACH(grant, dsh_json_get(tree, "grants"))
        dsh_buf_printf(text, "%-6s %-40s for this %s\n", dsh_json_string(grant, "kind", ""),
                       dsh_json_string(grant, "value", ""), dsh_json_string(grant, "for", ""));
}

static const struct kind *kind_named(const cJSON *args)
{
    EACH_KIND(kind)
    if (dsh_same(kind->option, dsh_json_string(args, "kind", NULL)))
        return kind;
    return kinds;
}

static char *admit(const struct ledger *ledger, const struct kind *kind, const dsh_invocation *call,
                   const char *value, dsh_error *err)
{
    g_autofree char *base = call->in_shell ? g_get_current_dir() : g_strdup(call->cwd);
    char *admitted = ledger_check_kind(ledger, kind, err) < 0
                         ? NULL
                         : kind_admit(kind, ledger->reach, call->cwd, base, value, err);

    if (!admitted && err && dsh_error_is(err, "invalid_arguments"))
        g_strlcpy(err->code, DSH_E_USAGE, sizeof err->code);
    return admitted;
}

static int add_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const struct kind *kind = kind_named(args);
    g_autofree char *value = admit(data, kind, call, dsh_json_string(args, "value", ""), err);
    enum term term =
        call->session && !dsh_json_bool(args, "always", false) ? TERM_SESSION : TERM_SPACE;
    DSH_BUF(text);

    if (!value || ledger_change(data, term, call->session, call->cwd, kind, value, true, err) < 0)
        return -1;
    kind_describe(kind, value, &text);
    dsh_jsonf(result, "{'kind':%s,'value':%s,'for':%s", kind->option, value, term_names[term]);
    return dsh_result_end(result, "In this %s, tools may %s.", term_names[term], text.ptr);
}

static int remove_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const struct kind *kind = kind_named(args);
    const char *typed = dsh_json_string(args, "value", "");
    g_autofree char *admitted = admit(data, kind, call, typed, NULL);
    bool found = false;

    for (enum term term = 0; term < TERM_COUNT; term++) {
        g_autoptr(cJSON) grants = ledger_read(data, term, call->session, call->cwd);

        for (const char *const *value = DSH_LIST(typed, admitted); *value; value++) {
            if (!dsh_json_has_string(dsh_json_get(grants, kind->key), *value))
                continue;
            if (ledger_change(data, term, call->session, call->cwd, kind, *value, false, err) < 0)
                return -1;
            found = true;
        }
    }
    if (!found)
        return dsh_fail(err, "not_found", "'%s' is not granted here; `grant list` shows what is",
                        typed);
    dsh_jsonf(result, "{'kind':%s,'value':%s", kind->option, typed);
    return dsh_result_end(result, "Taken back. A job that had it is stopped.");
}

/* The flags of `run` and `call`. They hold in every session of the process, so only a shell, which
 * has one task, may give them. */
static int flags_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                     dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);

    if (!call->in_shell)
        return dsh_fail(err, DSH_E_USAGE, "use `grant add`");
    EACH_KIND(kind)
    {
        DSH_JSON_EACH(typed, dsh_json_get(args, kind->option)) {
            g_autofree char *value = admit(data, kind, call, typed->valuestring, err);

            if (!value)
                return dsh_fail_prefix(err, "--allow-%s: ", kind->option);
            ledger_change(data, TERM_RUN, NULL, NULL, kind, value, true, err);
        }
    }
    return 0;
}

#define GRANT_PROPERTIES \
    DSH_JSON( \
    "kind": {"type": "string", "enum": ["host", "read", "write"], "description": "host, read or write"}, \
    "value": {"type": "string", "minLength": 1, "description": "A host, or a path"})
#define ALWAYS_PROPERTY \
    DSH_JSON("always": {"type": "boolean", "description": "For this space, and not only the session"})
#define FLAG_PROPERTIES \
    DSH_JSON( \
    "host": {"type": "array", "items": {"type": "string"}}, \
    "read": {"type": "array", "items": {"type": "string"}}, \
    "write": {"type": "array", "items": {"type": "string"}})

static const dsh_command_v1 commands[] = {
    {"grant list", "List the hosts and paths that are granted here", .run = list_run,
     .render = list_render},
    {"grant add", "Let tools reach a host, or a path outside the space",
     DSH_ARGS(("kind", "value"), GRANT_PROPERTIES "," ALWAYS_PROPERTY),
     DSH_LIST("kind", "value..."), .run = add_run},
    {"grant remove", "Take a grant back", DSH_ARGS(("kind", "value"), GRANT_PROPERTIES),
     DSH_LIST("kind", "value..."), .run = remove_run},
    {"grant flags", "Grant until dshc exits", DSH_ARGS((), FLAG_PROPERTIES),
     .flags = DSH_COMMAND_HIDDEN, .run = flags_run},
};

int grant_commands_start(struct ledger *ledger, dsh_error *err)
{
    return dsh_ctx_add_commands(ledger->ctx, commands, G_N_ELEMENTS(commands), ledger, err);
}
