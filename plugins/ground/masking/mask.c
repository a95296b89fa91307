#include "mask.h"
#include <dsh/filter.h>

/* Below these lengths, a value such as "ollama" or "not-needed" is also ordinary text. */
enum {
    SHORTEST_MASKED = 12,
    SHORTEST_MASKED_WITH_DIGIT = 8,
};

struct known {
    dsh_buf secret;
    char *mask;
};

static void known_free(void *data)
{
    struct known *known = data;

    dsh_buf_wipe(&known->secret);
    g_free(known->mask);
    g_free(known);
}

GPtrArray *mask_new(void)
{
    return g_ptr_array_new_with_free_func(known_free);
}

static bool is_distinctive(dsh_str secret)
{
    bool digit = false;

    for (size_t i = 0; i < secret.len; i++)
        digit |= g_ascii_isdigit(secret.ptr[i]);
    return secret.len >= (digit ? SHORTEST_MASKED_WITH_DIGIT : SHORTEST_MASKED);
}

/* Longest first, so that a value which holds another is masked whole. */
void mask_remember(GPtrArray *known, const char *name, dsh_str secret)
{
    guint place = 0;

    if (!is_distinctive(secret))
        return;
    for (; place < known->len; place++) {
        const struct known *other = known->pdata[place];

        if (dsh_str_equal(other->secret.str, secret))
            return;
        if (other->secret.len < secret.len)
            break;
    }
    struct known *added = g_new0(struct known, 1);

    dsh_buf_add(&added->secret, secret);
    added->mask = g_strconcat(DSH_REDACTED_PREFIX, name, "]", NULL);
    g_ptr_array_insert(known, (int)place, added);
}

static bool mask_one(const struct known *known, dsh_str text, dsh_buf *masked)
{
    const char *at = text.ptr, *end = text.ptr + text.len, *found;

    while ((found = memmem(at, (size_t)(end - at), known->secret.ptr, known->secret.len))) {
        dsh_buf_add(masked, (dsh_str){at, (size_t)(found - at)});
        dsh_buf_puts(masked, known->mask);
        at = found + known->secret.len;
    }
    if (at == text.ptr)
        return false;
    dsh_buf_add(masked, (dsh_str){at, (size_t)(end - at)});
    return true;
}

int mask_apply(const GPtrArray *known, dsh_str text, dsh_buf *masked)
{
    DSH_SECRET(latest);

    for (guint i = 0; text.len && i < known->len; i++) {
        dsh_buf next = {0};

        if (mask_one(known->pdata[i], text, &next)) {
            dsh_buf_wipe(&latest);
            latest = next;
            text = latest.str;
        }
    }
    if (!latest.len)
        return 0;
    dsh_buf_add(masked, latest.str);
    return 1;
}
