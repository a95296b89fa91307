/* The Markdown converters are a library of their own, loaded on first use. */
#include "atlassian.h"

const struct markup *markup_load(const dsh_ctx *ctx, dsh_error *err)
{
    return dsh_ctx_load_part(ctx, MARKUP_LIBRARY, MARKUP_SYMBOL, err);
}
