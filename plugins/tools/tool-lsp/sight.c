/* The sandbox hides protected paths from a server. What policy holds back is held back here. */
#include "lsp.h"
#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>

enum {
    MAX_FILE_BYTES = 2 << 20
};

bool sight_admits(const struct lsp *lsp, dsh_call *call, const char *real)
{
    const dsh_tools_v1 *tools = lsp->ctx->service(lsp->ctx, DSH_TOOLS_V1);
    const dsh_tool_batch who = {.session = call->session,
                                .root = call->root,
                                .caller = call->caller,
                                .cancel = call->cancel};
    const char *shown = dsh_call_shown_path(call, real);

    return dsh_tools_check_path(tools, &who, "read_file", shown, NULL) == 0 &&
           dsh_call_in_scope(call, "file:%s", real);
}

int sight_read(const struct lsp *lsp, dsh_call *call, const char *real, dsh_buf *text,
               dsh_error *err)
{
    const char *shown = dsh_call_shown_path(call, real);
    DSH_BUF(opened);
    DSH_FD(fd) = lsp->spaces->open(lsp->spaces, call->session, call->root, real,
                                   O_RDONLY | O_NONBLOCK | O_NOCTTY, DSH_ACCESS_READ, &opened, err);
    struct stat info;

    if (fd < 0)
        return -1;
    if (!sight_admits(lsp, call, opened.ptr))
        return dsh_fail(err, DSH_E_DENIED, "a rule keeps read_file from '%s', and so lsp too",
                        shown);
    if (fstat(fd, &info) < 0 || !S_ISREG(info.st_mode))
        return dsh_fail(err, "not_a_file", "'%s' is not a file", shown);
    dsh_buf_reserve(text, 1);
    if (dsh_fd_read(fd, MAX_FILE_BYTES, text) < 0)
        return dsh_fail_errno(err, "cannot read '%s', of at most 2 MiB, for a language server",
                              shown);
    return dsh_text_decode(text, 0, err) < 0 ? dsh_fail_prefix(err, "%s:", shown) : 0;
}

/* What cannot be resolved is protected or off the allow-list, so the server cannot read it. */
static bool is_safe_to_quote(const struct lsp *lsp, dsh_call *call, const char *path)
{
    DSH_BUF(real);

    return lsp->spaces->resolve(lsp->spaces, call->session, call->root, path, DSH_ACCESS_READ,
                                &real, NULL) < 0 ||
           sight_admits(lsp, call, real.ptr);
}

/* The walk is for the rules that cannot answer for every file at once, such as one on an argument
 * of read_file. */
bool sight_admits_prose(const struct lsp *lsp, dsh_call *call, dsh_cancel *cancel)
{
    if (!call->in_scope(call, DSH_EVERY_FILE))
        return false;
    char *roots[] = {(char *)call->root, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    bool admitted = walk;

    for (FTSENT *entry; admitted && (entry = fts_read(walk));) {
        if (dsh_same(entry->fts_name, ".git"))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
            admitted = !cancel->fired(cancel) && is_safe_to_quote(lsp, call, entry->fts_path);
    }
    if (walk)
        fts_close(walk);
    return admitted;
}

void sight_quote(const struct lsp *lsp, const char *text, size_t max, dsh_buf *out)
{
    DSH_BUF(whole);

    dsh_buf_puts(&whole, text);
    if (dsh_make_showable(lsp->ctx, &whole, NULL) < 0) {
        dsh_buf_puts(out, "(withheld by a filter)");
        return;
    }
    dsh_buf_add(out, dsh_text_head(whole.str, max));
    if (whole.len > max)
        dsh_buf_puts(out, "…");
}
