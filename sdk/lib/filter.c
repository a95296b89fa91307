/* Runs the registered text filters over text, or over each string in JSON. */
#include "json-scan.h"
#include <dsh/credentials.h>
#include <dsh/masking.h>
#include <dshlib/pipeline.h>
#include <dshlib/row.h>
#include <dshlib/wait.h>

enum {
    SHORTEST_RUN = 4
};

int dsh_check_masking(dsh_ctx *ctx, dsh_error *err)
{
    DSH_ACQUIRE(dsh_masking_v1, masking, ctx, DSH_MASKING_V1);

    if (masking)
        return 0;
    DSH_ACQUIRE(dsh_credentials_v1, credentials, ctx, DSH_CREDENTIALS_V1);

    if (!credentials)
        return 0;
    return dsh_fail(err, DSH_E_CONFIG,
                    "no text may pass while the row 'masking' is not running, since nothing would "
                    "hide your keys; enable it, or insert {id: masking, name: masking}");
}

/* Call it after taking the filters: once the tree is stopping, some may be gone. */
static int check_running(dsh_ctx *ctx, dsh_error *err)
{
    int masked = dsh_check_masking(ctx, err);

    return dsh_cancel_check(ctx->stopping, err) < 0 ? -1 : masked;
}

struct filtering {
    const dsh_hooks *filters;
    dsh_text_source source;
};

/* Returns 1 if a filter changed the text, which is then in `redacted`. */
static int run_filters(void *data, dsh_str key, dsh_str text, dsh_buf *redacted, dsh_error *err)
{
    const struct filtering *filtering = data;
    int changed = 0;

    DSH_EACH_HOOK(hook, filtering->filters) {
        const dsh_text_filter_v1 *filter = hook->table;
        DSH_BUF(next);
        int result = filter->filter(hook->data, filtering->source, key, text, &next, err);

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
    return run_filters(&(struct filtering){filters, source}, dsh_str_of(""), text->str, text, err);
}

int dsh_filter_json(dsh_ctx *ctx, dsh_text_source source, dsh_buf *json, dsh_error *err)
{
    g_autoptr(dsh_hooks) filters = ctx->hooks(ctx, DSH_TEXT_FILTER_V1, NULL);
    DSH_BUF(rewritten);

    if (check_running(ctx, err) < 0)
        return -1;
    if (!filters->count || !json->len)
        return 0;
    int changed = dsh_json_map_strings(json->str, run_filters, &(struct filtering){filters, source},
                                       &rewritten, err);

    if (changed <= 0)
        return changed;
    if (dsh_json_check(rewritten.str, NULL) < 0)
        return dsh_fail(err, "blocked", "blocked: the keys of an object hold secrets");
    dsh_buf_set_len(json, 0);
    dsh_buf_add(json, rewritten.str);
    return 1;
}

static bool is_legible(char byte)
{
    return g_ascii_isprint(byte) || g_ascii_isspace(byte);
}

bool dsh_filter_extract(dsh_str bytes, dsh_buf *text)
{
    dsh_buf_add(text, bytes);
    if (dsh_text_decode(text, 0, NULL) == 0)
        return true;
    dsh_buf_set_len(text, 0);
    for (size_t start = 0, end; start < bytes.len; start = end + 1) {
        for (end = start; end < bytes.len && is_legible(bytes.ptr[end]);)
            end++;
        if (end - start < SHORTEST_RUN)
            continue;
        dsh_buf_add(text, (dsh_str){bytes.ptr + start, end - start});
        dsh_buf_putc(text, '\n');
    }
    return false;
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
