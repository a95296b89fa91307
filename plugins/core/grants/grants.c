/* Asks a person for what a call wants beyond the sandbox, and remembers the answer. */
#include "commands.h"
#include <dshlib/net.h>

#define RULE_PREFIX "grants:"

struct grants {
    dsh_grants_v1 table;
    struct ledger ledger;
};

static bool is_in_force(struct ledger *ledger, const dsh_call *call, const struct kind *kind,
                        const char *value)
{
    const dsh_spaces_v1 *files = ledger->reach->files;
    dsh_host host;
    DSH_BUF(found);

    if (!kind_is_host(kind))
        return files->resolve(files, call->session, call->root, value,
                              dsh_same(kind->key, DSH_GRANT_READ) ? DSH_ACCESS_READ
                                                                  : DSH_ACCESS_WRITE,
                              &found, NULL) == 0;
    ledger_write(ledger, call->session, call->root, &found);
    g_autoptr(cJSON) hosts = dsh_json_tree(dsh_json_member(found.str, kind->key));

    /* A wildcard is not enough, since a private address needs the name itself. */
    return dsh_host_parse(value, &host, NULL) == 0 &&
           dsh_hosts_match(hosts, &host) == DSH_HOST_BY_NAME;
}

static char *admit(const struct ledger *ledger, dsh_call *call, const struct kind *kind,
                   const char *wanted, dsh_error *err)
{
    g_autofree char *value =
        ledger_check_kind(ledger, kind, err) < 0
            ? NULL
            : kind_admit(kind, ledger->reach, call->root, call->root, wanted, err);
    dsh_host host;

    if (!value && dsh_error_is(err, DSH_E_DENIED))
        call->decide(call, DSH_DENY, RULE_PREFIX "closed", err->message);
    if (!value)
        return NULL;
    if (kind_is_host(kind) && dsh_host_parse(value, &host, err) == 0)
        return dsh_call_claim(call, err, DSH_HOST_RESOURCE "%s", host.name) < 0
                   ? NULL
                   : g_steal_pointer(&value);
    return dsh_call_claim(call, err, "file:%s", value) < 0 ? NULL : g_steal_pointer(&value);
}

static void ask(dsh_call *call, dsh_str missing, const char *needs)
{
    DSH_BUF(choices);

    dsh_jsonf(&choices, "{'always':'Always allow it in this space'");
    if (call->session)
        dsh_jsonf(&choices, "'session':'Allow it for this session'");
    dsh_jsonf(&choices, "}");
    call->annotate(call, "grants", missing);
    call->annotate(call, "remember", choices.str);
    dsh_call_decide(call, DSH_ASK_PERSON, RULE_PREFIX "ask", "it would %s", needs);
}

static int grants_request(const dsh_grants_v1 *self, dsh_call *call, dsh_str wanted, dsh_error *err)
{
    struct ledger *ledger = &((struct grants *)self)->ledger;
    DSH_BUF(missing);
    DSH_BUF(needs);

    dsh_jsonf(&missing, "{");
    EACH_KIND(kind)
    {
        g_autoptr(cJSON) values = dsh_json_tree(dsh_json_member(wanted, kind->key));

        dsh_jsonf(&missing, "%s:[", kind->key);
        DSH_JSON_EACH(each, values) {
            g_autofree char *value = admit(ledger, call, kind, each->valuestring ?: "", err);

            if (!value)
                return -1;
            if (is_in_force(ledger, call, kind, value))
                continue;
            dsh_jsonf(&missing, "%s", value);
            dsh_buf_puts(&needs, needs.len ? ", and " : "");
            kind_describe(kind, value, &needs);
        }
        dsh_jsonf(&missing, "]");
    }
    dsh_jsonf(&missing, "}");
    if (needs.len)
        ask(call, missing.str, needs.ptr);
    return 0;
}

/* Just before the call runs, when every guard has passed it. */
static int remember(void *data, dsh_call *call, G_GNUC_UNUSED dsh_error *err)
{
    struct ledger *ledger = data;
    g_autoptr(cJSON) report = dsh_call_report(call);
    const cJSON *notes = dsh_json_get(report, "notes");
    const char *answer = dsh_json_string(notes, "remembered", NULL);
    dsh_error why;

    EACH_KIND(kind)
    DSH_JSON_EACH(value, answer ? dsh_json_get(dsh_json_get(notes, "grants"), kind->key) : NULL)
        if (ledger_change(ledger, dsh_same(answer, "session") ? TERM_SESSION : TERM_SPACE,
                          call->session, call->root, kind, value->valuestring, true, &why) < 0)
            dsh_ctx_notice(ledger->ctx, "granted only this once, as it was not saved: %s",
                           why.message);
    return 0;
}

static void list_in_force(void *data, dsh_session *session, const char *root, dsh_buf *json)
{
    ledger_write(data, session, root, json);
}

static int grants_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_grant_source_v1 source = {list_in_force};
    static const dsh_tool_hooks hooks = {.intent = remember};
    struct grants *grants = dsh_ctx_alloc(ctx, sizeof *grants);

    *grants = (struct grants){{grants_request},
                              {ctx, ctx->service(ctx, DSH_REACH_V1), dsh_ctx_config(ctx),
                               PTHREAD_MUTEX_INITIALIZER, cJSON_CreateObject()}};
    ctx->defer(ctx, (GDestroyNotify)cJSON_Delete, grants->ledger.flags);
    ctx->provide(ctx, DSH_GRANTS_V1, &grants->table);
    dsh_ctx_listen(ctx, DSH_GRANT_SOURCE_V1, &source, &grants->ledger);
    if (grant_commands_start(&grants->ledger, err) < 0)
        return -1;
    return dsh_ctx_add_tool_hooks(ctx, &hooks, &grants->ledger, err);
}

static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "kinds": {"type": "array", "items": {"enum": ["host", "read", "write"]},
        "description": "What can be granted. Without it, everything can; under a managed layer, nothing."}}});

DSH_PLUGIN(.id = "grants", .summary = "Asks for hosts and paths beyond the sandbox, and remembers",
           .provides = DSH_LIST(DSH_GRANTS_V1), .needs = DSH_LIST(DSH_REACH_V1, DSH_TOOLS_V1),
           .config_schema = config_schema, .critical = true, .start = grants_start);
