/* write_file and edit_file. */
#include "change.h"
#include "links.h"
#include "observed.h"
#include "save.h"

enum {
    PREVIEW_DIFF_BYTES = 256 << 10,
    VALUE_DIFF_BYTES = 16 << 10,
};

static int write_prepare(void *data, dsh_call *call, dsh_error *err)
{
    g_autofree char *path = files_path_argument(call);

    if (files_claim(data, call, DSH_ACCESS_WRITE, err) < 0)
        return -1;
    if (g_str_has_suffix(path, "/"))
        return dsh_fail(err, "not_a_file", "'%s' names a folder; give the path of a file", path);
    return 0;
}

static int edit_prepare(void *data, dsh_call *call, dsh_error *err)
{
    dsh_json_walk edits = {.rest = dsh_json_member(call->args, "edits")};
    bool has_old = dsh_json_member(call->args, "old_text").len;
    bool has_new = dsh_json_member(call->args, "new_text").len;
    bool replaces_all = dsh_str_is(dsh_json_member(call->args, "replace_all"), "true");

    if (dsh_json_next(&edits) ? has_old || has_new || replaces_all : !has_old || !has_new)
        return dsh_fail(err, "invalid_arguments",
                        "give either old_text and new_text, or edits with those in each entry");
    return write_prepare(data, call, err);
}

/* The real path, which must still be the one that was claimed, and so the one that was approved. */
static int find_target(const struct files *files, dsh_call *call, dsh_buf *real, dsh_error *err)
{
    g_autofree char *path = files_path_argument(call);
    g_autoptr(cJSON) report = dsh_call_report(call);

    if (files->spaces->resolve(files->spaces, call->session, call->root, path, DSH_ACCESS_WRITE,
                               real, err) < 0)
        return -1;
    g_autofree char *resource = g_strconcat("file:", real->ptr, NULL);
    g_autofree char *reported = g_utf8_make_valid(resource, -1);

    if (!dsh_json_has_string(dsh_json_get(report, "resources"), reported))
        return dsh_fail(err, "file_changed", "'%s' now leads to another file; try again", path);
    return 0;
}

static int write_preview(void *data, dsh_call *call, dsh_buf *json, dsh_error *err)
{
    CHANGE(change);
    DSH_BUF(real);
    DSH_BUF(text);

    if (find_target(data, call, &real, err) < 0 ||
        change_plan(&change, data, call, real.ptr, err) < 0)
        return -1;
    change_diff(&change, call, PREVIEW_DIFF_BYTES, &text);
    const char *kind = text.len ? "diff" : "text";

    if (!text.len)
        dsh_buf_printf(&text, "%s: %s", dsh_call_shown_path(call, real.ptr),
                       !change.file.exists  ? "a new, empty file"
                       : change.has_secrets ? "no change outside its redacted text"
                                            : "no change");
    dsh_jsonf(json, "{'kind':%s,'text':%.*s}", kind, DSH_STR_ARG(text));
    return 0;
}

/* Folders are created only for a change that can be made. */
static int open_folder(const struct files *files, dsh_call *call, const char *real, dsh_error *err)
{
    int folder = save_open_folder(files, call, real, false, NULL);
    CHANGE(trial);

    if (folder >= 0)
        return folder;
    if (change_plan(&trial, files, call, real, err) < 0)
        return -1;
    return save_open_folder(files, call, real, true, err);
}

static void write_value(const struct change *change, const dsh_call *call, bool unlinked,
                        dsh_buf *value)
{
    DSH_BUF(diff);
    dsh_diff_counts counts = change_diff(change, call, VALUE_DIFF_BYTES, &diff);

    dsh_jsonf(value, "{'path':%s,'created':%i,'bytes':%zu,'added':%zu,'removed':%zu",
              dsh_call_shown_path(call, change->file.real.ptr), !change->file.exists,
              change->after.len, counts.added, counts.removed);
    if (change->replacements)
        dsh_jsonf(value, "'replacements':%ld", change->replacements);
    if (unlinked)
        dsh_jsonf(value, "'unlinked':true");
    dsh_jsonf(value, "'diff':%.*s}", DSH_STR_ARG(diff));
}

static int write_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    CHANGE(change);
    DSH_BUF(real);

    if (find_target(data, call, &real, err) < 0)
        return -1;
    DSH_FD(folder) = open_folder(data, call, real.ptr, err);

    if (folder < 0 || save_lock_folder(folder, call->cancel, err) < 0 ||
        change_plan(&change, data, call, real.ptr, err) < 0 ||
        dsh_cancel_check(call->cancel, err) < 0)
        return -1;
    bool same = change.file.exists && dsh_str_equal(change.file.bytes.str, change.after.str);
    bool alone = !same && links_lead_out(data, call, &change.file);

    if (!same && save_file(folder, &change.file, change.after.str, alone, err) < 0)
        return -1;
    /* The write has happened, whatever the log says. Unrecorded, the file must be read again. */
    observed_record(call, real.ptr, change.after.str, NULL);
    write_value(&change, call, alone, value);
    return 0;
}

static void write_render(dsh_str value, dsh_buf *out)
{
    g_autoptr(cJSON) result = dsh_json_tree(value);
    int64_t replacements = dsh_json_int(result, "replacements", 0);
    const char *verb = dsh_json_bool(result, "created", false) ? "Created" : "Wrote";

    dsh_buf_printf(out, "%s %s (+%ld -%ld lines", replacements ? "Edited" : verb,
                   dsh_json_string(result, "path", ""), dsh_json_int(result, "added", 0),
                   dsh_json_int(result, "removed", 0));
    if (replacements > 1)
        dsh_buf_printf(out, ", %ld replacements", replacements);
    dsh_buf_puts(out, ").");
    if (dsh_json_bool(result, "unlinked", false))
        dsh_buf_puts(out, " It had hard links outside the space. Those keep the old content, and "
                          "this is now a file of its own.");
}

static const char write_input[] = DSH_JSON({
    "type": "object",
    "required": ["path", "content"],
    "properties": {
        "path": {"type": "string", "minLength": 1, "description": "Relative or absolute."},
        "content": {"type": "string", "description": "The whole new text."}
    }
});

static const char edit_input[] = DSH_JSON({
    "type": "object",
    "required": ["path"],
    "properties": {
        "path": {"type": "string", "minLength": 1, "description": "Relative or absolute."},
        "old_text": {"type": "string", "minLength": 1,
            "description": "Exact text, without line numbers."},
        "new_text": {"type": "string", "description": "Its replacement."},
        "replace_all": {"type": "boolean", "description": "Replace every match."},
        "edits": {"type": "array", "maxItems": 100,
            "description": "In place of those three: several, made in order, all or none.",
            "items": {"type": "object", "required": ["old_text", "new_text"],
                "additionalProperties": false, "properties": {
                "old_text": {"type": "string", "minLength": 1},
                "new_text": {"type": "string"},
                "replace_all": {"type": "boolean"}}}}
    }
});

static const char change_output[] = DSH_JSON({
    "type": "object",
    "required": ["path", "created", "bytes", "added", "removed", "diff"],
    "properties": {
        "path": {"type": "string"},
        "created": {"type": "boolean"},
        "bytes": {"type": "integer"},
        "added": {"type": "integer"},
        "removed": {"type": "integer"},
        "replacements": {"type": "integer"},
        "unlinked": {"type": "boolean"},
        "diff": {"type": "string"}
    }
});

const dsh_tool write_file_tool = {
    .name = "write_file",
    .description = "Create a file and its folders, or replace a file that you have read.",
    .input_schema = write_input,
    .output_schema = change_output,
    .risk = DSH_RISK_WRITE,
    .prepare = write_prepare,
    .preview = write_preview,
    .run = write_run,
    .render = write_render,
};

const dsh_tool edit_file_tool = {
    .name = "edit_file",
    .description = "Replace text in a file that you have read. old_text must match exactly once.",
    .input_schema = edit_input,
    .output_schema = change_output,
    .risk = DSH_RISK_WRITE,
    .prepare = edit_prepare,
    .preview = write_preview,
    .run = write_run,
    .render = write_render,
};
