/* The two tools that read a download and write an upload. Being tools, they are judged, logged and
 * audited like any call. A rule about read_file or write_file binds them too. */
#include "transfer.h"
#include <dshlib/space.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define DOWNLOAD_TOOL "gateway_download"
#define UPLOAD_TOOL "gateway_upload"

enum {
    MAX_JUDGED_BYTES = 16 << 20, /* the pipeline's limit on a call's arguments */
};

/* NULL unless transfer_carry made the call, so a model or a command cannot use these tools. */
static struct transfer *transfer_of(struct gateway *gateway, const dsh_call *call)
{
    DSH_LOCK(&gateway->lock);

    return g_hash_table_lookup(gateway->moving, call->id);
}

/* No filter can see into an archive or a picture, so a managed layer has to admit those itself. */
static int check_opaque(const struct gateway *gateway, dsh_error *err)
{
    const char *setting = dsh_json_string(gateway->config, "transfers", NULL);
    bool is_admitted = dsh_same(setting, "all") && gateway->ctx->locked;
    DSH_BUF(image);

    if ((setting && !dsh_same(setting, "all")) ||
        (!is_admitted && dsh_ctx_is_managed(gateway->ctx)))
        return dsh_fail(err, DSH_E_DENIED,
                        "only text files may be transferred, since the filters cannot see into "
                        "others; that is the setting 'transfers' of the row 'gateway'");
    /* A policy that refuses images for the same reason knows them by this member. */
    dsh_jsonf(&image, "{'attachmentId':''}");
    return dsh_filter_json(gateway->ctx, DSH_TEXT_RESULT, &image, err) < 0 ? -1 : 0;
}

/* A masked copy would pass for the file, so one that the filters would change is refused. */
static int check_content(const struct gateway *gateway, dsh_call *call, bool is_text, dsh_buf *text,
                         dsh_error *err)
{
    if (!is_text && check_opaque(gateway, err) < 0) {
        call->decide(call, DSH_DENY, "transfer:not-text", err->message);
        return -1;
    }
    int changed = dsh_filter_text(gateway->ctx, DSH_TEXT_RESULT, text, err);

    if (changed > 0)
        dsh_error_set(err, DSH_E_DENIED, "the file holds a secret, so it is not transferred");
    if (changed)
        call->decide(call, DSH_DENY, "transfer:secret", err->message);
    return changed ? -1 : 0;
}

/* Gives the call the verdict that the file tool would get with these arguments. */
static int judge_as(const struct gateway *gateway, dsh_call *call, const char *tool, dsh_str args,
                    dsh_error *err)
{
    static const char *const verdicts[] = {"abstain", "allow", "ask", "ask_person"};
    const dsh_tool_batch who = {
        .session = call->session, .caller = call->caller, .cancel = call->cancel};
    g_autoptr(cJSON) report = dsh_tools_explain(gateway->tools, &who, tool, args, err);
    dsh_verdict verdict = DSH_ABSTAIN;

    if (!report)
        return -1;
    while (verdict < DSH_DENY &&
           !dsh_same(verdicts[verdict], dsh_json_string(report, "verdict", "")))
        verdict++;
    if (verdict > DSH_ALLOW)
        call->decide(
            call, verdict, dsh_json_string(report, "rule", tool),
            dsh_json_string(report, "reason", "a rule about the file tools holds it back"));
    return 0;
}

static struct transfer *claim(struct gateway *gateway, dsh_call *call, dsh_access access,
                              dsh_error *err)
{
    struct transfer *transfer = transfer_of(gateway, call);

    if (!transfer || dsh_same(dsh_json_string(gateway->config, "transfers", NULL), "off")) {
        call->decide(call, DSH_DENY, "transfer:off",
                     transfer ? "the row 'gateway' has its 'transfers' off"
                              : "only a phone app's transfer can use this tool");
        dsh_error_set(err, DSH_E_DENIED, "this transfer is not allowed");
        return NULL;
    }
    if (dsh_call_claim_path(call, gateway->spaces, transfer->path, access, err) < 0)
        return NULL;
    g_autoptr(cJSON) report = dsh_call_report(call);

    /* The first resource is the real path. */
    dsh_buf_puts(&transfer->real,
                 dsh_json_get(report, "resources")->child->valuestring + strlen("file:"));
    return transfer;
}

/* An approval can take long, and the path must still lead to what was judged. */
static int open_judged(const struct gateway *gateway, dsh_call *call, const char *real, int flags,
                       dsh_error *err)
{
    DSH_BUF(opened);
    int fd = gateway->spaces->open(gateway->spaces, call->session, call->root, real,
                                   O_RDONLY | O_NONBLOCK | O_NOCTTY | flags, DSH_ACCESS_READ,
                                   &opened, err);

    if (fd < 0 || dsh_same(opened.ptr, real))
        return fd;
    dsh_fd_close(&fd);
    return dsh_fail(err, "file_changed", "'%s' was replaced meanwhile; try again", real);
}

static int download_prepare(void *data, dsh_call *call, dsh_error *err)
{
    if (!claim(data, call, DSH_ACCESS_READ, err))
        return -1;
    return judge_as(data, call, "read_file", call->args, err);
}

static int download_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    struct transfer *transfer = transfer_of(data, call);
    DSH_FD(fd) = open_judged(data, call, transfer->real.ptr, 0, err);
    struct stat info;
    DSH_BUF(text);

    if (fd < 0)
        return -1;
    if (fstat(fd, &info) < 0 || !S_ISREG(info.st_mode))
        return dsh_fail(err, "not_a_file", "'%s' is not a regular file", transfer->path);
    if (info.st_size > MAX_TRANSFER_BYTES)
        return dsh_fail(err, "too_large", "a download can have at most %d MiB",
                        MAX_TRANSFER_BYTES >> 20);
    if (dsh_fd_read(fd, MAX_TRANSFER_BYTES, &transfer->bytes) < 0)
        return dsh_fail_errno(err, "cannot read '%s'", transfer->path);
    dsh_jsonf(value, "{'path':%s,'bytes':%zu}", transfer->path, transfer->bytes.len);
    return check_content(data, call, dsh_filter_extract(transfer->bytes.str, &text), &text, err);
}

static int upload_prepare(void *data, dsh_call *call, dsh_error *err)
{
    const struct transfer *transfer = claim(data, call, DSH_ACCESS_WRITE, err);
    DSH_BUF(text);
    DSH_BUF(args);

    if (!transfer)
        return -1;
    bool is_text = dsh_filter_extract(transfer->bytes.str, &text);

    dsh_jsonf(&args, "{'path':%s,'content':%.*s}", transfer->path, DSH_STR_ARG(text));
    if (args.len > MAX_JUDGED_BYTES)
        return dsh_fail(err, "too_large",
                        "this file has more text than the %d MiB that the rules can be checked on",
                        MAX_JUDGED_BYTES >> 20);
    return judge_as(data, call, "write_file", args.str, err)
               ?: check_content(data, call, is_text, &text, err);
}

static int open_uploads(const struct gateway *gateway, dsh_call *call, const char *real,
                        dsh_error *err)
{
    g_autofree char *folder = g_path_get_dirname(real);
    DSH_FD(root) = open_judged(gateway, call, call->root, O_DIRECTORY, err);

    if (root < 0)
        return -1;
    if (mkdirat(root, UPLOADS_FOLDER, 0777) < 0 && errno != EEXIST)
        return dsh_fail_errno(err, "cannot create the folder '%s'", UPLOADS_FOLDER);
    return open_judged(gateway, call, folder, O_DIRECTORY, err);
}

/* The file has no name until it is whole, so not even a crash leaves a part of it. */
static int upload_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    const struct transfer *transfer = transfer_of(data, call);
    DSH_FD(folder) = open_uploads(data, call, transfer->real.ptr, err);

    if (folder < 0)
        return -1;
    DSH_FD(fd) = openat(folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    g_autofree char *unnamed = g_strdup_printf("/proc/self/fd/%d", fd);
    const char *name = strrchr(transfer->real.ptr, '/') + 1;

    if (fd < 0 || dsh_fd_write(fd, transfer->bytes.str) < 0 || fsync(fd) < 0)
        return dsh_fail_errno(err, "cannot write '%s'", transfer->path);
    if (dsh_cancel_check(call->cancel, err) < 0)
        return -1;
    if (linkat(AT_FDCWD, unnamed, folder, name, AT_SYMLINK_FOLLOW) < 0 ||
        (fsync(folder) < 0 && errno != EINVAL))
        return dsh_fail_errno(err, "cannot write '%s'", transfer->path);
    dsh_jsonf(value, "{'path':%s,'bytes':%zu}", transfer->path, transfer->bytes.len);
    return 0;
}

static void set_moving(struct gateway *gateway, struct transfer *transfer, bool is_moving)
{
    DSH_LOCK(&gateway->lock);

    if (is_moving)
        g_hash_table_insert(gateway->moving, transfer->id, transfer);
    else
        g_hash_table_remove(gateway->moving, transfer->id);
}

/* The person has asked for it, which answers an ordinary ask as typing a command does. */
int transfer_carry(struct transfer *transfer, const struct request *request)
{
    struct gateway *gateway = request->gateway;
    DSH_BUF(args);

    dsh_jsonf(&args, "{'path':%s}", transfer->path);
    DSH_CLEANUP(dsh_tool_request_clear)
    dsh_tool_request call = {transfer->id,
                             transfer->direction == UPLOAD ? UPLOAD_TOOL : DOWNLOAD_TOOL,
                             .args = args.str};
    const dsh_tool_batch batch = {&call, 1, request->session, .caller = DSH_CALLER_USER,
                                  .cancel = transfer->cancel};

    set_moving(gateway, transfer, true);
    int result = gateway->tools->run(gateway->tools, &batch, request->err);

    set_moving(gateway, transfer, false);
    if (result < 0 || !*call.error.code)
        return result;
    *request->err = call.error;
    return -1;
}

static bool never(G_GNUC_UNUSED void *data, G_GNUC_UNUSED dsh_session *session)
{
    return false;
}

static const char input[] =
    DSH_JSON({"type": "object", "required": ["path"], "properties": {
    "path": {"type": "string", "minLength": 1, "maxLength": 4096, "description": "In the space"}}});

static const dsh_tool tools[] = {
    {DOWNLOAD_TOOL, "Read a file that a phone app downloads. No one else can call it.", input,
     .risk = DSH_RISK_READ, .prepare = download_prepare, .run = download_run, .available = never},
    {UPLOAD_TOOL, "Save a file that a phone app uploads. No one else can call it.", input,
     .risk = DSH_RISK_WRITE, .prepare = upload_prepare, .run = upload_run, .available = never},
};

static const dsh_tool_face_v1 faces[] = {
    {DOWNLOAD_TOOL, "read", "Download", .subject = "path"},
    {UPLOAD_TOOL, "edit", "Upload", .subject = "path"},
};

/* The page's viewer sends images through this gateway too. */
static int veto_run(void *gateway, G_GNUC_UNUSED dsh_invocation *call, dsh_buf *result,
                    dsh_error *err)
{
    dsh_jsonf(result, "{}");
    return check_opaque(gateway, err);
}

static const dsh_command_v1 veto = {DSH_OPAQUE_VETO "gateway", "Check that a file need not be text",
                                    .flags = DSH_COMMAND_HIDDEN, .run = veto_run};

int carry_add_tools(struct gateway *gateway, dsh_error *err)
{
    return dsh_ctx_add_faces(gateway->ctx, faces, G_N_ELEMENTS(faces), err)
               ?: dsh_ctx_add_commands(gateway->ctx, &veto, 1, gateway, err)
               ?: dsh_ctx_add_tools(gateway->ctx, tools, G_N_ELEMENTS(tools), gateway, err);
}
