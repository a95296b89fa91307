/* The headers in which a stateless request repeats its method, its name and marked arguments. */
#include "client.h"

#define MARK "x-mcp-header"
#define TOKEN_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "!#$%&'*+-.^_`|~"

static int check_mark(const cJSON *schema, GHashTable *seen, dsh_error *err)
{
    const char *name = dsh_json_string(schema, MARK, "");

    if (!*name || name[strspn(name, TOKEN_CHARACTERS)])
        return dsh_fail(err, "invalid_tool", "its " MARK " is no name for a header");
    if (!dsh_list_has(DSH_LIST("string", "integer", "boolean"),
                      dsh_json_string(schema, "type", "")))
        return dsh_fail(err, "invalid_tool",
                        "its " MARK " '%.80s' is not on a string, an integer or a boolean", name);
    if (!g_hash_table_add(seen, g_ascii_strdown(name, -1)))
        return dsh_fail(err, "invalid_tool", "it has the " MARK " '%.80s' twice", name);
    return 0;
}

/* A mark counts only where a chain of `properties` leads to it. */
static int check_marks(const cJSON *schema, bool is_reachable, GHashTable *seen, dsh_error *err)
{
    if (dsh_json_get(schema, MARK) && !is_reachable)
        return dsh_fail(err, "invalid_tool", "it has an " MARK " that is not on a plain property");
    if (dsh_json_get(schema, MARK) && check_mark(schema, seen, err) < 0)
        return -1;
    DSH_JSON_EACH(member, schema) {
        bool has_properties = dsh_same(member->string, "properties");

        DSH_JSON_EACH(property, has_properties ? member : NULL)
            if (check_marks(property, is_reachable, seen, err) < 0)
                return -1;
        if (!has_properties &&
            !dsh_list_has(DSH_LIST("default", "examples", "const", "enum"), member->string ?: "") &&
            check_marks(member, false, seen, err) < 0)
            return -1;
    }
    return 0;
}

int headers_learn(struct client *client, const char *tool, dsh_str schema, dsh_error *err)
{
    bool matters =
        client->url && client->stateless && memmem(schema.ptr, schema.len, MARK, strlen(MARK));
    g_autoptr(cJSON) tree = matters ? dsh_json_tree(schema) : NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    if (check_marks(tree, true, seen, err) < 0)
        return -1;
    DSH_LOCK(&client->lock);

    g_hash_table_insert(client->mirrors, g_strdup(tool), g_steal_pointer(&tree));
    return 0;
}

static bool is_plain(const char *value)
{
    for (const char *at = value; *at; at++)
        if (!g_ascii_isprint(*at))
            return false;
    return *value && *value != ' ' && !g_str_has_suffix(value, " ") &&
           !g_str_has_prefix(value, "=?base64?");
}

static void add_header(GPtrArray *headers, const char *kind, const char *name, dsh_str json)
{
    g_autofree char *value = dsh_json_unquote(json) ?: g_strndup(json.ptr, json.len);
    g_autofree char *encoded = g_base64_encode((const guchar *)value, strlen(value));

    g_ptr_array_add(headers, is_plain(value)
                                 ? g_strdup_printf("Mcp-%s%s: %s", kind, name, value)
                                 : g_strdup_printf("Mcp-%s%s: =?base64?%s?=", kind, name, encoded));
}

static void mirror_arguments(const cJSON *schema, dsh_str object, GPtrArray *headers)
{
    DSH_JSON_EACH(property, dsh_json_get(schema, "properties")) {
        dsh_str value = dsh_json_member(object, property->string ?: "");
        const char *name = dsh_json_string(property, MARK, NULL);

        if (value.len && *value.ptr == '{')
            mirror_arguments(property, value, headers);
        else if (value.len && name && !dsh_str_is(value, "null"))
            add_header(headers, "Param-", name, value);
    }
}

void headers_mirror(struct client *client, dsh_str message, GPtrArray *headers)
{
    dsh_str method = dsh_json_member(message, "method"),
            params = dsh_json_member(message, "params");
    dsh_str name =
        dsh_json_member(params, dsh_str_is(method, "\"resources/read\"") ? "uri" : "name");

    if (method.len)
        add_header(headers, "Method", "", method);
    if (name.len)
        add_header(headers, "Name", "", name);
    if (!dsh_str_is(method, "\"tools/call\""))
        return;
    g_autofree char *tool = dsh_json_unquote(name);
    DSH_LOCK(&client->lock);

    mirror_arguments(g_hash_table_lookup(client->mirrors, tool),
                     dsh_json_member(params, "arguments"), headers);
}
