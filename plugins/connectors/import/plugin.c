/* `import`: shows each offer, and lets the user choose. */
#include "import.h"
#include <dsh/credentials.h>
#include <dsh/host.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

struct choosing {
    struct findings findings;
    dsh_invocation *call;
    cJSON *args;
    bool asks; /* at the terminal, about each offer */
    guint added;
    dsh_buf said;
};

static void choosing_clear(struct choosing *choosing)
{
    findings_clear(&choosing->findings);
    cJSON_Delete(choosing->args);
    dsh_buf_free(&choosing->said);
}

/* Returns 1 for yes. What was typed before the question stood there does not answer it. */
static int confirm(const struct offer *offer, dsh_cancel *cancel, dsh_error *err)
{
    char line[256] = "";

    tcflush(STDIN_FILENO, TCIFLUSH);
    dsh_print_inert(stderr, "\n%sAdd it? [y/N] ", offer->shown);
    if (dsh_wait_fd(STDIN_FILENO, POLLIN, -1, cancel, err) < 0)
        return -1;
    if (read(STDIN_FILENO, line, sizeof line - 1) <= 0)
        return 0;
    g_strstrip(line);
    return g_ascii_strcasecmp(line, "y") == 0 || g_ascii_strcasecmp(line, "yes") == 0;
}

static int check_ids(const struct choosing *choosing, dsh_error *err)
{
    const GPtrArray *offers = choosing->findings.offers;

    DSH_JSON_EACH(id, dsh_json_get(choosing->args, "ids")) {
        bool found = false;

        for (guint i = 0; i < offers->len; i++)
            found |= dsh_same(((struct offer *)offers->pdata[i])->id, id->valuestring);
        if (!found)
            return dsh_fail(err, DSH_E_USAGE,
                            "nothing has the id '%s': it has changed, or has been added. `dshc "
                            "import --list` shows what there is",
                            id->valuestring);
    }
    return 0;
}

static int settle(struct choosing *choosing, const struct offer *offer, dsh_buf *result,
                  dsh_error *err)
{
    const cJSON *ids = dsh_json_get(choosing->args, "ids");
    int wanted = choosing->asks ? confirm(offer, choosing->call->cancel, err)
                                : dsh_json_bool(choosing->args, "all", false) ||
                                      dsh_json_has_string(ids, offer->id);
    dsh_error why;

    if (wanted < 0)
        return -1;
    bool added = wanted && offer_accept(choosing->findings.ctx, offer, choosing->call, &why) == 0;

    choosing->added += added;
    dsh_jsonf(result, "{'id':%s,'kind':%s,'row':%s,'added':%i,'error':%s", offer->id, offer->kind,
              offer->row, added, wanted && !added ? why.message : NULL);
    dsh_json_put(result, "config", offer->config);
    dsh_jsonf(result, "}");
    if (wanted && !added) {
        choosing->call->exit_code = 1;
        dsh_buf_printf(&choosing->said, "%s  %s    %s: %s\n\n", offer->id, offer->shown,
                       dsh_error_is(&why, E_PARTLY) ? "Added only in part" : "Not added",
                       why.message);
    } else if (!choosing->asks && (added || !cJSON_GetArraySize(ids))) {
        dsh_buf_printf(&choosing->said, "%s  %s%s\n", offer->id, offer->shown,
                       added ? "    Added.\n" : "");
    }
    return 0;
}

static int sum_up(struct choosing *choosing, dsh_buf *result)
{
    const GPtrArray *left = choosing->findings.left;
    guint offered = choosing->findings.offers->len;
    dsh_buf *said = &choosing->said;

    dsh_jsonf(result, "'not_carried':[");
    dsh_buf_puts(said, left->len ? "Not carried over:\n" : "");
    for (guint i = 0; i < left->len; i++) {
        dsh_jsonf(result, "%s", (char *)left->pdata[i]);
        dsh_buf_printf(said, "  %s\n", (char *)left->pdata[i]);
    }
    dsh_jsonf(result, "]");
    dsh_buf_puts(said, left->len ? "\n" : "");
    if (!offered)
        return dsh_result_end(result, "%sThere is nothing new to import.", said->ptr);
    return dsh_result_end(result, "%sAdded %u of %u.%s", said->ptr, choosing->added, offered,
                          choosing->added || choosing->asks
                              ? ""
                              : " Add some with `dshc import ID...`, or all with --all.");
}

static int import_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    DSH_CLEANUP(choosing_clear)
    struct choosing choosing = {.call = call, .args = dsh_json_tree(call->args)};
    bool lists = dsh_json_bool(choosing.args, "list", false);
    bool has_chosen = dsh_json_bool(choosing.args, "all", false) ||
                      cJSON_GetArraySize(dsh_json_get(choosing.args, "ids"));

    findings_init(&choosing.findings, data);
    if (lists && has_chosen)
        return dsh_fail(err, DSH_E_USAGE, "--list adds nothing, so it takes no id and no --all");
    choosing.asks =
        !lists && !has_chosen && !call->wants_json && isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
    find_all(&choosing.findings, call->cwd);
    if (check_ids(&choosing, err) < 0)
        return -1;
    dsh_jsonf(result, "{'items':[");
    for (guint i = 0; i < choosing.findings.offers->len; i++)
        if (settle(&choosing, choosing.findings.offers->pdata[i], result, err) < 0)
            return -1;
    dsh_jsonf(result, "]");
    return sum_up(&choosing, result);
}

static const char args_schema[] = DSH_JSON({"properties": {
    "ids": {"type": "array", "items": {"type": "string"}, "description": "What to add, by listed id"},
    "all": {"type": "boolean", "description": "Add everything without asking"},
    "list": {"type": "boolean", "description": "Show everything, and add nothing"}}});

static const dsh_command_v1 import_command = {
    .name = "import",
    .summary = "Bring over Claude Code's MCP servers, hooks and permission rules",
    .args_schema = args_schema,
    .positional = DSH_LIST("ids"),
    .flags = DSH_COMMAND_SHELL_ONLY,
    .run = import_run,
};

static int import_start(dsh_ctx *ctx, dsh_error *err)
{
    return dsh_ctx_add_commands(ctx, &import_command, 1, ctx, err);
}

DSH_PLUGIN(.id = "import", .summary = "Brings over another agent's servers, hooks and rules",
           .needs = DSH_LIST(DSH_HOST_V1, DSH_COMMANDS_V1, DSH_CREDENTIALS_V1),
           .start = import_start);
