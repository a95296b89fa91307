/* What goes to the editor: updates, errors, and text that must not be read as Markdown. */
#include "acp.h"

enum {
    NOT_FOUND = -32002
};

void update_begin(const struct seat *seat, const char *kind, dsh_buf *update)
{
    dsh_jsonf(update, "{'sessionId':%s,'update':{'sessionUpdate':%s", seat->session->id, kind);
}

void update_end(const struct seat *seat, dsh_buf *update)
{
    dsh_jsonf(update, "}}");
    dsh_rpc_notify(&seat->acp->rpc, "session/update", update->str, NULL, &(dsh_error){0});
}

void send_update(const struct seat *seat, const char *kind, const char *format, ...)
{
    DSH_BUF(update);
    va_list args;

    update_begin(seat, kind, &update);
    va_start(args, format);
    dsh_jsonv(&update, format, args);
    va_end(args);
    update_end(seat, &update);
}

void send_failure(struct acp *acp, dsh_str id, const dsh_error *err)
{
    int code = dsh_error_is(err, "session_not_found") ? NOT_FOUND
               : dsh_error_is(err, DSH_E_USAGE)       ? DSH_RPC_INVALID_PARAMS
                                                      : DSH_RPC_INTERNAL_ERROR;
    DSH_BUF(data);

    dsh_jsonf(&data, "{'code':%s}", err->code);
    dsh_rpc_refuse_with(&acp->rpc, id, code, err->message, data.str);
}

static void add_fenced(dsh_buf *markdown, const char *text)
{
    size_t longest = 2;

    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest = MAX(longest, strspn(at, "`"));
    g_autofree char *fence = g_strnfill(longest + 1, '`');

    dsh_buf_printf(markdown, "%s\n%s%s%s", fence, text, g_str_has_suffix(text, "\n") ? "" : "\n",
                   fence);
}

void markdown_quote(dsh_buf *markdown, const char *text)
{
    DSH_BUF(inert);

    dsh_text_inert(&inert, dsh_str_of(text));
    if (g_ascii_isalpha(*inert.ptr) && !strpbrk(inert.ptr, "\n\\`*_[<&~$"))
        dsh_buf_add(markdown, inert.str);
    else
        add_fenced(markdown, inert.ptr);
}
