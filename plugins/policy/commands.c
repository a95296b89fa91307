/* dshc policy explain, and dshc policy scan. */
#include "policy.h"
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>

enum {
    MAX_FILE_BYTES = 1 << 30,
    EXIT_FAILED = 1,
    EXIT_DENIED = 3,
};

static int explain_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const struct policy *policy = data;
    const dsh_tools_v1 *tools = policy->ctx->service(policy->ctx, DSH_TOOLS_V1);
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    DSH_CLEANUP(dsh_tool_request_clear)
    dsh_tool_request request = {.name = dsh_json_string(args, "tool", ""),
                                .args = dsh_str_of(dsh_json_string(args, "json_arguments", "{}"))};
    const dsh_tool_batch batch = {&request,  1,         call->session,
                                  call->cwd, "explain", .cancel = call->cancel};
    DSH_BUF(report);
    DSH_BUF(hash);

    if (tools->explain(tools, &batch, &report, err) < 0 ||
        dsh_filter_json(policy->ctx, DSH_TEXT_ARGUMENTS, &report, err) < 0)
        return -1;
    dsh_jsonf(&hash, "%s", policy->hash);
    dsh_json_with(result, report.str, "policy_hash", hash.str);
    return 0;
}

static void explain_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) report = dsh_json_tree(result);
    const cJSON *own = dsh_json_get(dsh_json_get(report, "notes"), "policy");
    const char *verdict = dsh_json_string(report, "verdict", "");

    dsh_buf_printf(text, "decision  %s\nrule      %s\n",
                   dsh_same(verdict, "ask_person") ? "ask (only a person can answer)" : verdict,
                   dsh_json_string(report, "rule", "none"));
    if (dsh_json_get(report, "reason"))
        dsh_buf_printf(text, "reason    %s\n", dsh_json_string(report, "reason", ""));
    DSH_JSON_EACH(resource, dsh_json_get(report, "resources"))
        dsh_buf_printf(text, "resource  %s\n", resource->valuestring);
    if (dsh_json_get(own, "would"))
        dsh_buf_printf(text, "would     %s, by rule %s, if the policy were enforced\n",
                       dsh_json_string(own, "would", ""), dsh_json_string(own, "rule", ""));
    dsh_buf_printf(text, "policy    %s\n", dsh_json_string(report, "policy_hash", ""));
}

struct sweep {
    struct scanner *scanner;
    dsh_buf bytes, findings, errors;
    size_t files, total_bytes;
};

static int fail_too_large(dsh_error *err)
{
    return dsh_fail(err, "too_large",
                    "it is over the limit of 1 GiB; scan it in parts, as `split` makes them");
}

/* Bytes that are not text may still hold a secret, so only UTF-16 is decoded. */
static int read_file(const char *path, dsh_buf *bytes, dsh_error *err)
{
    DSH_FD(fd) = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    struct stat info;

    dsh_buf_set_len(bytes, 0);
    if (fd < 0 || fstat(fd, &info) < 0)
        return dsh_fail_errno(err, "cannot read it");
    if (info.st_size > MAX_FILE_BYTES)
        return fail_too_large(err);
    if (!dsh_buf_try_reserve(bytes, (size_t)info.st_size + 1) ||
        dsh_fd_read(fd, MAX_FILE_BYTES, bytes) < 0)
        return errno == EFBIG ? fail_too_large(err) : dsh_fail_errno(err, "cannot read it");
    if (dsh_text_utf16(bytes->str))
        dsh_text_decode(bytes, 0, NULL);
    return 0;
}

static int scan_file(struct sweep *sweep, const char *path, dsh_error *err)
{
    g_autoptr(GArray) findings = NULL;
    struct span last = {0};
    int line = 1;

    if (read_file(path, &sweep->bytes, err) < 0 ||
        scanner_scan(sweep->scanner, dsh_str_of(""), sweep->bytes.str, &findings, err) < 0)
        return -1;
    sweep->files++;
    sweep->total_bytes += sweep->bytes.len;
    for (guint i = 0; findings && i < findings->len; i++) {
        const struct finding *finding = &g_array_index(findings, struct finding, i);
        dsh_str rest = {sweep->bytes.ptr + last.start, sweep->bytes.len - last.start};

        if (finding->span.end <= last.end)
            continue;
        line += dsh_text_line_at(rest, finding->span.start - last.start) - 1;
        last = finding->span;
        dsh_jsonf(&sweep->findings, "{'file':%s,'line':%d,'rule':%s}", path, line, finding->rule);
    }
    return 0;
}

/* Below a folder, only regular files are read, and no link is followed. */
static void scan_tree(struct sweep *sweep, char *root, dsh_cancel *cancel)
{
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);

    for (FTSENT *entry; walk && !cancel->fired(cancel) && (entry = fts_read(walk));) {
        bool folder = entry->fts_info == FTS_D || entry->fts_info == FTS_DP;
        bool wanted = entry->fts_info == FTS_F || entry->fts_errno || entry->fts_level == 0;
        dsh_error err;

        if (folder && entry->fts_level && dsh_same(entry->fts_name, ".git"))
            fts_set(walk, entry, FTS_SKIP);
        else if (!folder && wanted && scan_file(sweep, entry->fts_path, &err) < 0)
            dsh_jsonf(&sweep->errors, "{'file':%s,'message':%s}", entry->fts_path, err.message);
    }
    if (walk)
        fts_close(walk);
}

static int scan_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    struct sweep sweep = {.scanner = ((struct policy *)data)->scanner};

    DSH_JSON_EACH(file, dsh_json_get(args, "files"))
        scan_tree(&sweep, file->valuestring, call->cancel);
    dsh_jsonf(result, "{'files':%zu,'bytes':%zu,'findings':[", sweep.files, sweep.total_bytes);
    dsh_buf_add(result, sweep.findings.str);
    dsh_jsonf(result, "],'errors':[");
    dsh_buf_add(result, sweep.errors.str);
    dsh_jsonf(result, "]}");
    if (sweep.findings.len || sweep.errors.len)
        call->exit_code = sweep.findings.len ? EXIT_DENIED : EXIT_FAILED;
    dsh_buf_wipe(&sweep.bytes);
    dsh_buf_free(&sweep.findings);
    dsh_buf_free(&sweep.errors);
    return dsh_cancel_check(call->cancel, err);
}

static void scan_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);

    DSH_JSON_EACH(finding, dsh_json_get(tree, "findings"))
        dsh_buf_printf(text, "%s:%ld: %s\n", dsh_json_string(finding, "file", ""),
                       dsh_json_int(finding, "line", 0), dsh_json_string(finding, "rule", ""));
    DSH_JSON_EACH(error, dsh_json_get(tree, "errors"))
        dsh_buf_printf(text, "%s: not scanned: %s\n", dsh_json_string(error, "file", ""),
                       dsh_json_string(error, "message", ""));
}

static int check_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                     dsh_error *err)
{
    return rules_check(data, call->cancel, err);
}

static const dsh_command_v1 commands[] = {
    {"config-check policy", "Check the policy's rules", .flags = DSH_COMMAND_HIDDEN,
     .run = check_run},
    {
        .name = "policy explain",
        .summary = "Show what would be decided for a call, and by which rule",
        .args_schema = DSH_JSON({"required": ["tool"], "properties": {
            "tool": {"type": "string", "description": "The tool's name"},
            "json_arguments": {"type": "string", "description": "Its arguments, as JSON"}}}),
              .positional = DSH_LIST("tool", "json_arguments..."), .run = explain_run,
              .render = explain_render,
            },
            {
                .name = "policy scan",
                .summary = "Find secrets in files, without showing them",
                .args_schema =
                    DSH_JSON({"required": ["files"], "properties": {
            "files": {"type": "array", "minItems": 1, "items": {"type": "string", "minLength": 1},
                      "description": "Files, or folders to search"}}}),
                                           .positional = DSH_LIST("files"),
                                           .flags = DSH_COMMAND_SHELL_ONLY, .run = scan_run,
                                           .render = scan_render,
                    },
};

int policy_add_commands(struct policy *policy, dsh_error *err)
{
    return dsh_ctx_add_commands(policy->ctx, commands, G_N_ELEMENTS(commands), policy, err);
}
