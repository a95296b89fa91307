#include "witness.h"
#include <dsh/reach.h>
#include <dshlib/net.h>

enum {
    MAX_NOTES = 20, /* that wait to be read */
    MAX_KEPT = 1000,
};

/* The call may have ended long ago, as a job's has. So the pipeline is asked about a new one. */
static bool is_in_scope(const struct witness *witness, const char *host)
{
    const dsh_tools_v1 *tools = witness->ctx->service(witness->ctx, DSH_TOOLS_V1);
    dsh_host any_port = {.port = 1};
    DSH_BUF(args);
    DSH_BUF(report);

    g_strlcpy(any_port.name, host, sizeof any_port.name);
    g_autofree char *text = dsh_host_text(&any_port);

    dsh_jsonf(&args, "{'command':'true','" DSH_GRANT_HOSTS "':[%s]}", text);
    DSH_CLEANUP(dsh_tool_request_clear)
    dsh_tool_request request = {.name = "bash", .args = args.str};
    const dsh_tool_batch batch = {&request,      1,       witness->session,
                                  witness->root, "proxy", .cancel = witness->ctx->stopping};

    return tools->explain(tools, &batch, &report, NULL) == 0 &&
           dsh_json_member(dsh_json_member(report.str, "notes"), NOTE_IN_SCOPE).len;
}

static bool admits(void *data, const char *host)
{
    struct witness *witness = data;
    bool admitted = is_in_scope(witness, host);
    DSH_LOCK(&witness->lock);

    if (g_hash_table_size(witness->hosts) < MAX_KEPT)
        g_hash_table_add(witness->hosts, g_strdup(host));
    return admitted;
}

/* A client tries again and again, and is refused in the same words. */
static void note(void *data, const char *text)
{
    struct witness *witness = data;
    GPtrArray *notes = witness->notes;
    DSH_LOCK(&witness->lock);

    if (notes->len < MAX_KEPT && !g_ptr_array_find_with_equal_func(notes, text, g_str_equal, NULL))
        g_ptr_array_add(notes, g_strdup(text));
}

struct witness *witness_new(dsh_ctx *ctx, const dsh_call *call)
{
    struct witness *witness = g_new(struct witness, 1);

    *witness =
        (struct witness){.watcher = {admits, note, witness},
                         .ctx = ctx,
                         .session = call->session,
                         .root = g_strdup(call->root),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .notes = g_ptr_array_new_with_free_func(g_free),
                         .hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return witness;
}

void witness_free(struct witness *witness)
{
    g_ptr_array_unref(witness->notes);
    g_hash_table_unref(witness->hosts);
    g_free(witness->root);
    g_free(witness);
}

/* Of too many, the last are kept too: they say why a command was stopped, and what git did. */
void witness_write(struct witness *witness, dsh_buf *json)
{
    const GPtrArray *notes = witness->notes;
    DSH_LOCK(&witness->lock);

    if (witness->notes_read == notes->len)
        return;
    dsh_jsonf(json, "'notes':[");
    for (guint i = witness->notes_read; i < notes->len; i++) {
        guint from_start = i - witness->notes_read, to_end = notes->len - i;

        if (from_start < MAX_NOTES / 2 || to_end <= MAX_NOTES / 2)
            dsh_jsonf(json, "%s", (const char *)notes->pdata[i]);
        else if (from_start == MAX_NOTES / 2)
            dsh_jsonf(json, "'Further notes are left out here.'");
    }
    dsh_jsonf(json, "]");
    witness->notes_read = notes->len;
}

bool witness_saw_refusal(struct witness *witness)
{
    DSH_LOCK(&witness->lock);

    for (guint i = 0; i < witness->notes->len; i++)
        if (g_str_has_prefix(witness->notes->pdata[i], DSH_MACHINE_NETWORK_NOTE))
            return true;
    return false;
}

void witness_claim(struct witness *witness, dsh_call *call)
{
    GHashTableIter each;
    DSH_LOCK(&witness->lock);

    g_hash_table_iter_init(&each, witness->hosts);
    for (void *host; g_hash_table_iter_next(&each, &host, NULL);)
        dsh_call_claim(call, NULL, DSH_HOST_RESOURCE "%s", (const char *)host);
}
