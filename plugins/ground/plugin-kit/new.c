/* dshc plugin new: fills a template into a new project. */
#include "kit.h"
#include <errno.h>
#include <sys/stat.h>

enum {
    MAX_NAME_LENGTH = 64,
    MAX_TEMPLATE_BYTES = 1 << 20,
};

#define TOOL_SUFFIX "_lookup"

int check_name(const char *name, dsh_error *err)
{
    size_t len = strspn(name, G_CSET_a_2_z G_CSET_DIGITS "-");

    if (name[len] || len < 2 || len > MAX_NAME_LENGTH || *name == '-')
        return dsh_fail(err, DSH_E_USAGE,
                        "a plugin's name is 2 to 64 lower-case letters, digits and hyphens, and "
                        "does not start with a hyphen");
    return 0;
}

/* The templates are working plugins named my-plugin. Each stand-in is replaced in one pass. */
static void fill(const char *template, const char *name, const char *prefix, dsh_buf *text)
{
    g_autofree char *snake = g_strdelimit(g_strdup(name), "-", '_');
    g_autofree char *upper = g_ascii_strup(snake, -1);
    g_autofree char *variable = g_strconcat(g_ascii_isdigit(*name) ? "_" : "", upper, NULL);
    g_autofree char *tool = g_strndup(snake, MAX_NAME_LENGTH - strlen(TOOL_SUFFIX));
    const char *const pairs[][2] = {
        {"my-plugin", name}, {"my_plugin", tool}, {"MY_PLUGIN", variable}, {"@PREFIX@", prefix}};

    while (*template) {
        size_t i = 0;

        while (i < G_N_ELEMENTS(pairs) && !g_str_has_prefix(template, pairs[i][0]))
            i++;
        if (i == G_N_ELEMENTS(pairs)) {
            dsh_buf_putc(text, *template ++);
        } else {
            dsh_buf_puts(text, pairs[i][1]);
            template += strlen(pairs[i][0]);
        }
    }
}

static int fill_folder(const dsh_ctx *ctx, const char *kind, const char *name, const char *target,
                       dsh_error *err)
{
    g_autofree char *folder = g_build_filename(ctx->data_dir, "templates", kind, NULL);
    g_autofree char *prefix = g_canonicalize_filename("../..", ctx->data_dir);
    g_autoptr(GError) failure = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &failure);

    for (const char *file; !failure && (file = g_dir_read_name(listing));) {
        g_autofree char *from = g_build_filename(folder, file, NULL);
        g_autofree char *to =
            g_strconcat(target, dsh_same(file, "gitignore") ? "/." : "/", file, NULL);
        DSH_BUF(template);
        DSH_BUF(text);

        if (dsh_file_read_text(from, MAX_TEMPLATE_BYTES, &template, err) < 0)
            return -1;
        fill(template.ptr, name, prefix, &text);
        g_file_set_contents(to, text.ptr, (gssize)text.len, &failure);
    }
    return failure ? dsh_fail(err, "io", "%s", failure->message) : 0;
}

static int new_run(void *ctx, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const char *name = dsh_json_string(args, "name", "");
    const char *kind = dsh_json_string(args, "kind", "connector");
    g_autofree char *target = g_canonicalize_filename(dsh_json_string(args, "out", name), NULL);
    g_autofree char *parent = g_path_get_dirname(target);
    g_autofree char *quoted = g_shell_quote(target);

    if (check_name(name, err) < 0)
        return -1;
    if (g_mkdir_with_parents(parent, 0777) < 0 || mkdir(target, 0777) < 0)
        return errno == EEXIST ? dsh_fail(err, DSH_E_USAGE,
                                          "'%s' already exists; name another with --out", target)
                               : dsh_fail_errno(err, "cannot create '%s'", target);
    if (fill_folder(ctx, "common", name, target, err) < 0 ||
        fill_folder(ctx, kind, name, target, err) < 0) {
        dsh_dir_remove(target, NULL);
        return -1;
    }
    g_autofree char *message =
        g_strdup_printf("Created the %s '%s'. Next:\n\n  cd %s\n"
                        "  cmake -B build && cmake --build build && ctest --test-dir build\n"
                        "  dshc plugin add .",
                        kind, name, quoted);

    dsh_jsonf(result, "{'path':%s,'message':%s}", target, message);
    return 0;
}

static const char new_args[] = DSH_JSON({"required": ["name"], "properties": {
    "name": {"type": "string", "description": "Lower-case letters, digits and hyphens"},
    "kind": {"enum": ["connector", "policy"], "description": "The template"},
    "out": {"type": "string", "minLength": 1, "description": "The new folder; NAME by default"}}});

const dsh_command_v1 new_command = {
    .name = "plugin new",
    .summary = "Start a plugin project from a template",
    .args_schema = new_args,
    .positional = DSH_LIST("name"),
    .flags = DSH_COMMAND_SHELL_ONLY,
    .run = new_run,
};
