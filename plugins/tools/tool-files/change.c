#include "change.h"
#include "edit.h"
#include "observed.h"
#include <dshlib/hidden.h>
#include <fcntl.h>
#include <unistd.h>

void change_clear(struct change *change)
{
    text_file_clear(&change->file);
    dsh_buf_free(&change->after);
    dsh_buf_free(&change->shown_before);
    dsh_buf_free(&change->shown_after);
}

static bool is_utf8(const struct change *change)
{
    dsh_str text = text_file_text(&change->file);

    return g_utf8_validate_len(text.ptr, text.len, NULL);
}

static int fail_redacted(dsh_error *err)
{
    return dsh_fail(err, "redacted_text",
                    "the file holds secrets that are shown as " DSH_REDACTED_PREFIX
                    "...], and this would overwrite or expose one; use edit_file on other text");
}

static int fail_encoding(dsh_error *err)
{
    return dsh_fail(err, "not_utf8",
                    "the file is not UTF-8, and this would damage it; use edit_file with ASCII "
                    "text only, or convert the file first");
}

/* Stand-ins that the model was shown must not take the place of what they stand for. */
static int check_no_stand_in(const struct change *change, const char *text, dsh_error *err)
{
    if (change->has_secrets && strstr(text, DSH_REDACTED_PREFIX))
        return fail_redacted(err);
    return strstr(text, "\uFFFD") && !is_utf8(change) ? fail_encoding(err) : 0;
}

static int show_after(struct change *change, const struct files *files, dsh_error *err)
{
    dsh_buf_add(&change->shown_after, change->after.str);
    return dsh_make_showable(files->ctx, &change->shown_after, err) < 0 ? -1 : 0;
}

static int plan_write(struct change *change, const struct files *files, const cJSON *args,
                      dsh_error *err)
{
    dsh_buf_puts(&change->after, dsh_json_string(args, "content", ""));
    if (check_no_stand_in(change, change->after.ptr, err) < 0)
        return -1;
    if (change->after.len > MAX_WRITE_BYTES)
        return dsh_fail(err, "too_large", "the content is over the limit of %d MiB",
                        MAX_WRITE_BYTES >> 20);
    return show_after(change, files, err);
}

/* An edit can uncover a secret without touching it, by changing the text that marks it as one. */
static int check_still_hidden(const struct change *change, const struct files *files,
                              dsh_buf *expected, dsh_error *err)
{
    if (dsh_str_equal(expected->str, change->shown_after.str))
        return 0;
    if (dsh_make_showable(files->ctx, expected, err) < 0)
        return -1;
    return dsh_str_equal(expected->str, change->shown_after.str) ? 0 : fail_redacted(err);
}

static int check_foreign_edit(dsh_str text, const struct edit *edit, dsh_error *err)
{
    int line = edit_splitting_line(edit, text);

    if (line)
        return dsh_fail(err, "not_utf8",
                        "the file is not UTF-8, and the match on line %d could lie inside a "
                        "character; choose an old_text that does not touch non-ASCII text, or "
                        "convert the file first",
                        line);
    return !g_str_is_ascii(edit->new_text.ptr) && g_str_is_ascii(edit->old_text.ptr)
               ? fail_encoding(err)
               : 0;
}

/* The text in two forms, which every edit must change alike. */
struct drafts {
    dsh_buf shown;   /* as the model sees it */
    dsh_buf visible; /* the real bytes, without the secrets */
};

static void drafts_clear(struct drafts *drafts)
{
    dsh_buf_free(&drafts->shown);
    dsh_buf_free(&drafts->visible);
}

static long edit_in_place(const struct edit *edit, dsh_buf *text, dsh_error *err)
{
    DSH_BUF(before);

    dsh_buf_add(&before, text->str);
    dsh_buf_set_len(text, 0);
    return edit_apply(edit, before.str, MAX_WRITE_BYTES, text, err);
}

/* The edit is first made on the text as the model sees it, so that the candidates in an error come
 * from there. The other draft lacks the secrets, so its outcome cannot depend on what they hold. */
static int apply_edit(struct change *change, struct drafts *drafts, const cJSON *entry,
                      dsh_error *err)
{
    const struct edit edit = {dsh_str_of(dsh_json_string(entry, "old_text", "")),
                              dsh_str_of(dsh_json_string(entry, "new_text", "")),
                              dsh_json_bool(entry, "replace_all", false)};

    if (check_no_stand_in(change, edit.new_text.ptr, err) < 0)
        return -1;
    long count = edit_in_place(&edit, &drafts->shown, err);

    if (count < 0 || (!is_utf8(change) && check_foreign_edit(drafts->visible.str, &edit, err) < 0))
        return -1;
    if (edit_in_place(&edit, &drafts->visible, NULL) != count)
        return change->has_secrets ? fail_redacted(err) : fail_encoding(err);
    change->replacements += count;
    return 0;
}

static int apply_edits(struct change *change, struct drafts *drafts, const cJSON *args,
                       dsh_error *err)
{
    const cJSON *edits = dsh_json_get(args, "edits");
    int number = 0;

    if (!cJSON_GetArraySize(edits))
        return apply_edit(change, drafts, args, err);
    DSH_JSON_EACH(entry, edits) {
        number++;
        if (apply_edit(change, drafts, entry, err) < 0)
            return dsh_fail_prefix(err, "nothing was changed, since edit %d fails: ", number);
    }
    return 0;
}

static int plan_edit(struct change *change, const struct files *files, const cJSON *args,
                     dsh_error *err)
{
    dsh_str text = text_file_text(&change->file);
    DSH_CLEANUP(drafts_clear) struct drafts drafts = {.shown.str = {"", 0}, .visible.str = {"", 0}};
    g_autoptr(GArray) hidden =
        change->has_secrets ? dsh_hidden_split(text, change->shown_before.str, &drafts.visible)
                            : NULL;

    if (!hidden)
        dsh_buf_add(&drafts.visible, text);
    dsh_buf_add(&drafts.shown, change->shown_before.str);
    if (apply_edits(change, &drafts, args, err) < 0)
        return -1;
    if (hidden)
        dsh_hidden_join(drafts.visible.str, hidden, &change->after);
    else
        dsh_buf_add(&change->after, drafts.visible.str);
    if (show_after(change, files, err) < 0)
        return -1;
    return hidden ? check_still_hidden(change, files, &drafts.shown, err) : 0;
}

static int load(struct change *change, const struct files *files, dsh_call *call, const char *real,
                bool must_exist, dsh_error *err)
{
    struct text_file *file = &change->file;
    const char *shown = dsh_call_shown_path(call, real);
    g_autofree char *path = g_strconcat(*shown == '~' ? "./" : "", shown, NULL);

    if (text_file_load(file, files, call, path, DSH_ACCESS_WRITE, err) < 0) {
        if (must_exist || !dsh_error_is(err, "not_found"))
            return -1;
        *err = (dsh_error){0};
        dsh_buf_puts(&file->real, real);
        return 0;
    }
    if (!dsh_same(file->real.ptr, real))
        return dsh_fail(err, "file_changed", "'%s' was replaced during the call", shown);
    /* Renaming a new file into place would get round the file's own permissions. */
    if (faccessat(AT_FDCWD, real, W_OK, AT_EACCESS) < 0)
        return dsh_fail_errno(err, "cannot write '%s'", shown);
    return observed_check(files, call, file, err);
}

int change_plan(struct change *change, const struct files *files, dsh_call *call, const char *real,
                dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    bool editing = dsh_same(call->tool->name, "edit_file");

    if (load(change, files, call, real, editing, err) < 0)
        return -1;
    dsh_buf_add(&change->shown_before, text_file_text(&change->file));
    int redacted = dsh_make_showable(files->ctx, &change->shown_before, err);

    change->has_secrets = redacted > 0;
    if (redacted < 0 || (editing ? plan_edit : plan_write)(change, files, args, err) < 0)
        return -1;
    return text_file_encode(&change->file, &change->after, err);
}

dsh_diff_counts change_diff(const struct change *change, const dsh_call *call, size_t max_bytes,
                            dsh_buf *diff)
{
    const char *name = dsh_call_shown_path(call, change->file.real.ptr);

    return dsh_diff_unified(diff, change->file.exists ? name : NULL, name, change->shown_before.str,
                            change->shown_after.str, max_bytes);
}
