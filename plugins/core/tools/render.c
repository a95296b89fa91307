/* What the model reads of a call. */
#include "tools.h"

enum {
    NOTICE_ROOM = 512
};

static void render_error(struct call *call)
{
    dsh_error *error = &call->request->error;
    dsh_buf *text = &call->request->text;
    dsh_error why;

    dsh_buf_puts(text, error->message);
    int filtered = dsh_filter_text(call->tools->ctx, DSH_TEXT_RESULT, text, &why);

    if (filtered)
        dsh_error_set(error, error->code, "%s", filtered < 0 ? why.message : text->ptr);
    dsh_buf_set_len(text, 0);
    dsh_buf_printf(text, "Error: %s", error->message);
    if (call->stopped_text.len)
        dsh_buf_printf(text, "\nUntil then it gave:\n%s", call->stopped_text.ptr);
}

static void spill(const struct call *call, dsh_buf *where)
{
    dsh_session *session = call->table.session;
    DSH_BUF(path);
    DSH_FD(fd) = session ? dsh_spill_open(call->tools->ctx, session, &path, NULL) : -1;

    if (fd >= 0 && dsh_fd_write(fd, call->request->text.str) == 0)
        dsh_buf_printf(where, "; read_file can page through all of it in %s", path.ptr);
}

/* Keeps the start and the end, where a result usually has what matters. */
static void cut_to_size(struct call *call)
{
    dsh_buf *text = &call->request->text;
    size_t room = call->tools->max_result_bytes - NOTICE_ROOM;
    dsh_str head = dsh_text_head(text->str, room * 3 / 4);
    dsh_str tail = dsh_text_tail(text->str, room / 4);
    dsh_buf cut = {0};

    dsh_buf_add(&cut, head);
    dsh_buf_printf(&cut, "\n[%zu bytes left out", text->len - head.len - tail.len);
    spill(call, &cut);
    dsh_buf_puts(&cut, "]\n");
    dsh_buf_add(&cut, tail);
    dsh_buf_free(text);
    *text = cut;
}

static void render_value(const dsh_tool *tool, dsh_str value, dsh_buf *text)
{
    bool has_remark = memmem(value.ptr, value.len, DSH_VALUE_REMARK, strlen(DSH_VALUE_REMARK));
    g_autofree char *remark =
        has_remark ? dsh_json_unquote(dsh_json_member(value, DSH_VALUE_REMARK)) : NULL;

    tool->render(value, text);
    if (remark)
        dsh_buf_printf(text, "\n%s", remark);
}

void render_outcome(struct call *call)
{
    dsh_tool_request *request = call->request;

    if (call_failed(call))
        render_error(call);
    else if (call->table.tool->render)
        render_value(call->table.tool, request->value.str, &request->text);
    else
        dsh_buf_add(&request->text, request->value.str);
    if (request->text.len > call->tools->max_result_bytes)
        cut_to_size(call);
    dsh_buf_reserve(&request->text, 0);
}
