/* Whatever passes the gate, cJSON reads too, and every rewriting of it passes again and
 * is equal. */
#include "fuzz.h"

static void check_walk(dsh_str text, const cJSON *tree)
{
    g_autofree char *string = dsh_json_unquote(text);
    const cJSON *child = tree->child;

    g_assert(!string || dsh_same(string, tree->valuestring));
    for (dsh_json_walk walk = {.rest = text}; dsh_json_next(&walk); child = child->next) {
        g_assert(child);
        check_walk(walk.value, child);
    }
    g_assert(!child);
}

static int copy_string(G_GNUC_UNUSED void *data, G_GNUC_UNUSED dsh_str key, dsh_str text,
                       dsh_buf *changed, G_GNUC_UNUSED dsh_error *err)
{
    dsh_buf_add(changed, text);
    return 1;
}

/* A slice has no white space around it. */
static void check_same(dsh_str whole, const cJSON *tree)
{
    g_autofree char *trimmed = g_strstrip(g_strndup(whole.ptr, whole.len));
    dsh_str text = dsh_str_of(trimmed);

    g_assert(dsh_json_check(whole, NULL) == 0);
    g_autoptr(cJSON) again = dsh_json_tree(text);

    check_walk(text, tree);
    check_walk(text, again);
}

void fuzz(dsh_str input)
{
    dsh_error err;
    g_autoptr(cJSON) prose = dsh_json_parse_prose(input, &err);
    g_autoptr(cJSON) tree = dsh_json_parse(input, &err);
    DSH_BUF(quoted);
    DSH_BUF(compact);
    DSH_BUF(pretty);
    DSH_BUF(mapped);

    dsh_json_quote(&quoted, input);
    g_assert(dsh_json_check(quoted.str, NULL) == 0);
    if (!tree)
        return;
    dsh_json_compact(&compact, input);
    dsh_json_pretty(&pretty, input);
    check_same(compact.str, tree);
    check_same(pretty.str, tree);
    if (dsh_json_map_strings(input, copy_string, NULL, &mapped, NULL) > 0)
        check_same(mapped.str, tree);
}
