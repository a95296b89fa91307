/* dshc audit show: the newest records that pass some filters. */
#include "audit.h"
#include "reader.h"
#include <fnmatch.h>

enum {
    DEFAULT_LIMIT = 50,
    MOST_DAMAGE_LISTED = 20,
};

static bool glob_fits(const cJSON *args, const char *name, dsh_str value)
{
    const char *wanted = dsh_json_string(args, name, NULL);
    g_autofree char *text = wanted ? dsh_json_unquote(value) : NULL;

    return !wanted || (text && fnmatch(wanted, text, FNM_CASEFOLD) == 0);
}

static bool has_resource(const cJSON *args, dsh_str line)
{
    for (dsh_json_walk walk = {.rest = dsh_json_member(line, "resources")}; dsh_json_next(&walk);)
        if (glob_fits(args, "resource", walk.value))
            return true;
    return false;
}

/* Compares a member's first characters with the argument `name`. */
static int compare_start(const cJSON *args, const char *name, dsh_str line, const char *member)
{
    const char *wanted = dsh_json_string(args, name, NULL);
    g_autofree char *text = wanted ? dsh_json_unquote(dsh_json_member(line, member)) : NULL;

    return wanted ? strncmp(text ?: "", wanted, strlen(wanted)) : 0;
}

static bool passes(const cJSON *args, dsh_str line)
{
    if (dsh_json_check(line, NULL) < 0 ||
        (!dsh_json_bool(args, "all", false) &&
         !dsh_str_is(dsh_json_member(line, "type"), "\"outcome\"")))
        return false;
    for (const char *const *name = DSH_LIST("tool", "outcome", "user", "rule"); *name; name++)
        if (dsh_json_get(args, *name) && !glob_fits(args, *name, dsh_json_member(line, *name)))
            return false;
    if (dsh_json_bool(args, "would", false) &&
        !dsh_json_member(dsh_json_member(line, "policy"), "would").len)
        return false;
    return (!dsh_json_get(args, "resource") || has_resource(args, line)) &&
           compare_start(args, "session", line, "session") == 0 &&
           compare_start(args, "since", line, "time") >= 0;
}

static bool is_damaged(dsh_str line)
{
    struct link link;

    return !link_parse(line, &link) || !link_is_intact(line, &link);
}

static int show_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    g_autofree char *path = audit_chain_path(data, args, err);
    GQueue newest = G_QUEUE_INIT;
    int64_t damaged = 0;
    DSH_BUF(places);
    dsh_str line;

    if (!path)
        return -1;
    DSH_CLEANUP(reader_close) struct reader reader;
    int more = reader_open(&reader, path, 1, err);

    while (more >= 0 && (more = reader_next(&reader, &line, err)) > 0 &&
           (more = dsh_cancel_check(call->cancel, err)) == 0) {
        if (is_damaged(line) && damaged++ < MOST_DAMAGE_LISTED)
            dsh_jsonf(&places, "{'file':%s,'line':%ld}", reader.file, reader.line);
        if (passes(args, line))
            g_queue_push_tail(&newest, g_strndup(line.ptr, line.len));
        if (newest.length > dsh_json_int(args, "limit", DEFAULT_LIMIT))
            g_free(g_queue_pop_head(&newest));
    }
    dsh_jsonf(result, "{'records':[");
    for (char *record; (record = g_queue_pop_head(&newest)); g_free(record))
        dsh_jsonf(result, "%p", &(dsh_str){record, strlen(record)});
    dsh_jsonf(result, "],'torn':%i,'damaged_lines':%ld,'damaged':[", reader.torn, damaged);
    dsh_buf_add(result, places.str);
    dsh_jsonf(result, "]}");
    call->exit_code = damaged > 0;
    return more;
}

static void render_damage(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) places = dsh_json_tree(dsh_json_member(result, "damaged"));
    int64_t count = dsh_json_count(result, "damaged_lines");

    DSH_JSON_EACH(place, places)
        dsh_buf_printf(text, "%s:%ld: this line is damaged or was edited\n",
                       dsh_json_string(place, "file", ""), dsh_json_int(place, "line", 0));
    if (count)
        dsh_buf_printf(text,
                       "The list may be wrong, as %ld line%s damaged; run `dshc audit verify`.\n",
                       count, count == 1 ? " is" : "s are");
    if (dsh_str_is(dsh_json_member(result, "torn"), "true"))
        dsh_buf_puts(text, "The chain ends in half a line, as a crash leaves; it is not shown.\n");
}

static void show_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) records = dsh_json_tree(dsh_json_member(result, "records"));

    if (!cJSON_GetArraySize(records))
        dsh_buf_puts(text, "No record matches.\n");
    DSH_JSON_EACH(record, records) {
        const cJSON *policy = dsh_json_get(record, "policy");
        size_t start = text->len;

        dsh_buf_printf(text, "%6ld  %s  %-9s  %-20s  %s", dsh_json_int(record, "seq", 0),
                       dsh_json_string(record, "time", ""),
                       dsh_json_string(record, "outcome", dsh_json_string(record, "type", "")),
                       dsh_json_string(record, "tool", ""), dsh_json_string(record, "rule", ""));
        DSH_JSON_EACH(resource, dsh_json_get(record, "resources"))
            dsh_buf_printf(text, "  %s", resource->valuestring ?: "?");
        if (dsh_json_get(policy, "would"))
            dsh_buf_printf(text, "  (would %s, by rule %s)", dsh_json_string(policy, "would", ""),
                           dsh_json_string(policy, "rule", ""));
        g_strdelimit(text->ptr + start, "\n", ' '); /* a name must not pose as another record */
        dsh_buf_putc(text, '\n');
    }
    render_damage(result, text);
}

const dsh_command_v1 show_command = {
    .name = "audit show",
    .summary = "List the newest audit records",
    .args_schema = DSH_JSON({"properties": {
        "tool": {"type": "string", "description": "Only this tool; * is a wildcard"},
        "outcome": {"enum": ["ok", "error", "denied", "cancelled"], "description": "Only these"},
        "session": {"type": "string", "description": "Only this session; a prefix will do"},
        "user": {"type": "string", "description": "Only this user"},
        "rule": {"type": "string", "description": "Only calls that this rule decided"},
        "resource": {"type": "string", "description": "Only calls that touched this"},
        "since": {"type": "string", "pattern": "^[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9:.]+Z?)?$",
                  "description": "From this UTC date or time, as 2026-01-31T09:00"},
        "would": {"type": "boolean",
                  "description": "Only calls that audit mode let through against the policy"},
        "all": {"type": "boolean", "description": "Intents and checkpoints too"},
        "limit": {"type": "integer", "minimum": 1, "maximum": 100000,
                  "description": "How many; 50 by default"},
        "file": {"type": "string", "description": "Another chain's current file"}}}),
                                          .flags = DSH_COMMAND_SHELL_ONLY, .run = show_run,
                                          .render = show_render,
};
