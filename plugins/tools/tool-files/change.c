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

/* It is made on a copy without the secrets, so that its outcome cannot depend on what they hold. */
static int apply_edit(struct change *change, const struct edit *edit, dsh_error *err)
{
    dsh_str text = text_file_text(&change->file);
    DSH_BUF(visible);
    DSH_BUF(edited);
    g_autoptr(GArray) hidden =
        change->has_secrets ? dsh_hidden_split(text, change->shown_before.str, &visible) : NULL;

    text = hidden ? visible.str : text;
    if (edit_apply(edit, text, MAX_WRITE_BYTES, hidden ? &edited : &change->after, NULL) !=
        change->replacements)
        return hidden ? fail_redacted(err) : fail_encoding(err);
    if (hidden)
        dsh_hidden_join(edited.str, hidden, &change->after);
    return is_utf8(change) ? 0 : check_foreign_edit(text, edit, err);
}

/* The edit is first made on the text as the model sees it, so that the candidates in an error come
 * from there, and old_text cannot reach into what the filters hide. */
static int plan_edit(struct change *change, const struct files *files, const cJSON *args,
                     dsh_error *err)
{
    const struct edit edit = {dsh_str_of(dsh_json_string(args, "old_text", "")),
                              dsh_str_of(dsh_json_string(args, "new_text", "")),
                              dsh_json_bool(args, "replace_all", false)};
    DSH_BUF(expected);

    change->replacements =
        edit_apply(&edit, change->shown_before.str, MAX_WRITE_BYTES, &expected, err);
    if (change->replacements < 0)
        return -1;
    if (apply_edit(change, &edit, err) < 0 || show_after(change, files, err) < 0)
        return -1;
    return change->has_secrets ? check_still_hidden(change, files, &expected, err) : 0;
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
    bool editing = dsh_json_get(args, "old_text");

    if (load(change, files, call, real, editing, err) < 0)
        return -1;
    dsh_buf_add(&change->shown_before, text_file_text(&change->file));
    int redacted = dsh_make_showable(files->ctx, &change->shown_before, err);

    change->has_secrets = redacted > 0;
    if (redacted < 0 ||
        check_no_stand_in(change, dsh_json_string(args, editing ? "new_text" : "content", ""),
                          err) < 0)
        return -1;
    if ((editing ? plan_edit : plan_write)(change, files, args, err) < 0)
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
