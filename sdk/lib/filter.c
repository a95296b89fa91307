/* Runs the registered text filters over text, or over each string in JSON. */
#include "json-scan.h"
#include <dshlib/pipeline.h>
#include <dshlib/row.h>
#include <dshlib/wait.h>

/* Call it after taking the filters: once the tree is stopping, some may be gone. */
static int check_running(dsh_ctx *ctx, dsh_error *err)
{
    return dsh_cancel_check(ctx->stopping, err);
}

/* Returns 1 if a filter changed the text, which is then in `redacted`. */
static int run_filters(const dsh_hooks *filters, dsh_text_source source, dsh_str text,
                       dsh_buf *redacted, dsh_error *err)
{
    int changed = 0;

    DSH_EACH_HOOK(hook, filters) {
        const dsh_text_filter_v1 *filter = hook->table;
        DSH_BUF(next);
        int result = filter->filter(hook->data, source, text, &next, err);

        if (result < 0)
            return -1;
        if (result > 0) {
            dsh_buf_set_len(redacted, 0);
            dsh_buf_add(redacted, next.str);
            text = redacted->str;
            changed = 1;
        }
    }
    return changed;
}

int dsh_filter_text(dsh_ctx *ctx, dsh_text_source source, dsh_buf *text, dsh_error *err)
{
    g_autoptr(dsh_hooks) filters = ctx->hooks(ctx, DSH_TEXT_FILTER_V1, NULL);

    if (check_running(ctx, err) < 0)
        return -1;
    return run_filters(filters, source, text->str, text, err);
}

static int filter_literal(const dsh_hooks *filters, dsh_text_source source, dsh_str literal,
                          dsh_buf *redacted, dsh_error *err)
{
    dsh_str inside = {literal.ptr + 1, literal.len - 2};
    g_autofree char *decoded =
        memchr(inside.ptr, '\\', inside.len) ? dsh_json_unquote(literal) : NULL;

    return run_filters(filters, source, decoded ? dsh_str_of(decoded) : inside, redacted, err);
}

int dsh_filter_json(dsh_ctx *ctx, dsh_text_source source, dsh_buf *json, dsh_error *err)
{
    g_autoptr(dsh_hooks) filters = ctx->hooks(ctx, DSH_TEXT_FILTER_V1, NULL);
    const char *end = json->ptr + json->len, *copied = json->ptr;
    DSH_BUF(rewritten);
    DSH_BUF(redacted);

    if (check_running(ctx, err) < 0)
        return -1;
    if (!filters->count || !json->len)
        return 0;
    for (const char *at = json->ptr; (at = memchr(at, '"', (size_t)(end - at)));) {
        const char *after = skip_string(at, end);
        int changed =
            filter_literal(filters, source, (dsh_str){at, (size_t)(after - at)}, &redacted, err);

        if (changed < 0)
            return -1;
        if (changed) {
            dsh_buf_add(&rewritten, (dsh_str){copied, (size_t)(at - copied)});
            dsh_json_quote(&rewritten, redacted.str);
            copied = after;
        }
        at = after;
    }
    if (!rewritten.len)
        return 0;
    dsh_buf_add(&rewritten, (dsh_str){copied, (size_t)(end - copied)});
    if (dsh_json_check(rewritten.str, NULL) < 0)
        return dsh_fail(err, "blocked", "blocked: the keys of an object hold secrets");
    dsh_buf_set_len(json, 0);
    dsh_buf_add(json, rewritten.str);
    return 1;
}

void dsh_filter_arguments(dsh_ctx *ctx, dsh_str args, dsh_buf *json)
{
    DSH_BUF(copy);

    dsh_buf_add(&copy, args);
    bool showable = dsh_json_check(copy.str, NULL) == 0 &&
                    *skip_space(copy.ptr, copy.ptr + copy.len) == '{' &&
                    dsh_filter_json(ctx, DSH_TEXT_ARGUMENTS, &copy, NULL) >= 0;

    dsh_buf_add(json, showable ? copy.str : dsh_str_of("{}"));
}
