/* A block of the view as a tool call, with its diffs and locations. */
#include "acp.h"

void content_add_text(dsh_buf *json, const char *markdown)
{
    if (*markdown)
        dsh_jsonf(json, "{'type':'content','content':{'type':'text','text':%s}}", markdown);
}

void content_add_plain(dsh_buf *json, const char *text)
{
    DSH_BUF(markdown);

    if (*text)
        markdown_quote(&markdown, text);
    content_add_text(json, markdown.ptr);
}

static char sign_of(const cJSON *line)
{
    return *dsh_json_string(line, "sign", "");
}

/* The text of the hunk after `header`, without the lines that have the sign `other`. */
static void write_side(const cJSON *header, char other, dsh_buf *text)
{
    for (const cJSON *line = header->next; line && sign_of(line) != '@'; line = line->next) {
        bool lacks_break = sign_of(line->next) == '\\' &&
                           g_str_has_prefix(dsh_json_string(line->next, "text", ""), "No newline");

        if (sign_of(line) != other && sign_of(line) != '\\')
            dsh_buf_printf(text, "%s%s", dsh_json_string(line, "text", ""),
                           lacks_break ? "" : "\n");
    }
}

static void add_hunk(dsh_buf *json, const cJSON *header, const char *path)
{
    bool creates = g_str_has_prefix(dsh_json_string(header, "text", ""), "@@ -0,0 ");
    DSH_BUF(before);
    DSH_BUF(after);

    write_side(header, '+', &before);
    write_side(header, '-', &after);
    dsh_jsonf(json, "{'type':'diff','path':%s,'oldText':%s,'newText':%s}", path,
              creates ? NULL : before.ptr, after.ptr);
}

/* The log holds hunks and never whole files, so each hunk is a diff of its own. */
void content_add_diff(dsh_buf *json, const cJSON *files, const char *root)
{
    DSH_JSON_EACH(file, files) {
        const char *name = dsh_json_string(file, "path", "");
        g_autofree char *path = dsh_path_expand(name, root);
        int64_t hidden = dsh_json_int(file, "hiddenLines", 0);
        DSH_BUF(notes);

        DSH_JSON_EACH(line, dsh_json_get(file, "lines")) {
            const char *text = dsh_json_string(line, "text", "");

            if (sign_of(line) == '@')
                add_hunk(json, line, path);
            else if (sign_of(line) == '\\' && !g_str_has_prefix(text, "No newline"))
                dsh_buf_printf(&notes, "%s: %s\n", name, text);
        }
        if (hidden)
            dsh_buf_printf(&notes, "%s: %ld more lines of the diff are not shown\n", name, hidden);
        content_add_plain(json, notes.ptr);
    }
}

static int64_t first_changed_line(const cJSON *file)
{
    int64_t before = 0;

    DSH_JSON_EACH(line, dsh_json_get(file, "lines")) {
        if (sign_of(line) == '+' || sign_of(line) == '-')
            break;
        before = dsh_json_int(line, "new", before);
    }
    return before + 1;
}

static void write_locations(const cJSON *block, const char *root, dsh_buf *json)
{
    const cJSON *files = dsh_json_get(block, "diff");
    const char *named = dsh_json_string(block, "path", NULL);
    g_autofree char *only = named && !files ? dsh_path_expand(named, root) : NULL;

    dsh_jsonf(json, "'locations':[");
    if (only)
        dsh_jsonf(json, "{'path':%s}", only);
    DSH_JSON_EACH(file, files) {
        g_autofree char *path = dsh_path_expand(dsh_json_string(file, "path", ""), root);

        dsh_jsonf(json, "{'path':%s,'line':%ld}", path, first_changed_line(file));
    }
    dsh_jsonf(json, "]");
}

static void write_content(const cJSON *block, const char *root, dsh_buf *json)
{
    const cJSON *diff = dsh_json_get(block, "diff");
    const char *detail = dsh_json_string(block, "detail", "");
    const char *output = diff || *detail ? "" : dsh_json_string(block, "output", "");
    bool is_done = dsh_same(dsh_json_string(block, "state", "done"), "done");
    DSH_BUF(items);

    content_add_diff(&items, diff, root);
    content_add_text(&items, detail);
    content_add_plain(&items, output);
    if (!is_done || (!diff && !*output))
        content_add_plain(&items, dsh_json_string(block, "summary", ""));
    /* Until there is any, the preview that came with an approval stays on show. */
    if (items.len)
        dsh_jsonf(json, "'content':[%p]", &items.str);
}

void call_write_heading(const cJSON *block, dsh_buf *json)
{
    const char *action = dsh_json_string(
        block, "action", dsh_json_get(block, "command") ? "execute" : "edit"); /* a job; changes */
    const char *subject = dsh_json_string(block, "subject", "");
    dsh_str arguments = dsh_str_of(dsh_json_string(block, "arguments", ""));
    DSH_BUF(title);

    dsh_text_inert(
        &title, dsh_str_of(dsh_json_string(block, "title", dsh_json_string(block, "summary", ""))));
    dsh_buf_puts(&title, *subject ? " " : "");
    dsh_text_inert(&title, dsh_str_of(subject));
    dsh_jsonf(json, "'title':%s,'kind':%s", title.ptr,
              dsh_list_has(DSH_LIST("read", "edit", "search", "execute", "fetch", "think"), action)
                  ? action
                  : "other");
    if (dsh_json_check(arguments, NULL) == 0)
        dsh_jsonf(json, "'rawInput':%p", &arguments);
}

void call_send(const struct seat *seat, const cJSON *block, bool is_new)
{
    const char *root = seat->session->root(seat->session);
    const char *state = dsh_json_string(block, "state", "done");
    DSH_BUF(update);

    update_begin(seat, is_new ? "tool_call" : "tool_call_update", &update);
    dsh_jsonf(&update, "'toolCallId':%s,'status':%s", dsh_json_string(block, "id", ""),
              dsh_same(state, "asking")    ? "pending"
              : dsh_same(state, "running") ? "in_progress"
              : dsh_same(state, "done")    ? "completed"
                                           : "failed");
    if (is_new)
        call_write_heading(block, &update);
    if (is_new || dsh_json_get(block, "diff"))
        write_locations(block, root, &update);
    write_content(block, root, &update);
    update_end(seat, &update);
}
