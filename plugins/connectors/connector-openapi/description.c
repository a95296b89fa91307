#include "description.h"
#include <dshlib/yaml.h>

enum {
    MAX_FILE_BYTES = 64 << 20,
    MAX_HOPS = 32,
};

static bool is_version_3(const cJSON *version)
{
    if (cJSON_IsNumber(version))
        return version->valueint == 3;
    return cJSON_IsString(version) && g_str_has_prefix(version->valuestring, "3.");
}

cJSON *description_read(const char *path, dsh_error *err)
{
    DSH_BUF(text);
    DSH_BUF(json);

    if (dsh_file_read_text(path, MAX_FILE_BYTES, &text, err) < 0)
        return NULL;
    bool is_json = text.ptr[strspn(text.ptr, " \t\r\n")] == '{';

    if (!is_json && dsh_yaml_to_json(path, text.str, &json, err) < 0)
        return NULL;
    g_autoptr(cJSON) tree = dsh_json_parse_prose(is_json ? text.str : json.str, err);

    if (!tree)
        dsh_error_prefix(err, "%s:", path);
    else if (dsh_json_get(tree, "swagger"))
        dsh_error_set(err, DSH_E_CONFIG, "'%s' is Swagger 2; convert it to OpenAPI 3", path);
    else if (!is_version_3(dsh_json_get(tree, "openapi")))
        dsh_error_set(err, DSH_E_CONFIG, "'%s' is no OpenAPI 3 file: it lacks 'openapi: 3.x'",
                      path);
    else
        return g_steal_pointer(&tree);
    return NULL;
}

static const cJSON *follow_pointer(const cJSON *node, const char *fragment)
{
    g_autofree char *pointer = g_uri_unescape_string(fragment, NULL);
    g_auto(GStrv) steps = g_strsplit(pointer ?: fragment, "/", -1);

    for (char **step = steps; node && *step; step++) {
        g_autoptr(GString) key = g_string_new(*step);

        g_string_replace(key, "~1", "/", 0);
        g_string_replace(key, "~0", "~", 0);
        node = cJSON_IsArray(node) ? cJSON_GetArrayItem(node, (int)g_ascii_strtoll(*step, NULL, 10))
                                   : dsh_json_get(node, key->str);
    }
    return node;
}

static int follow_reference(const cJSON *description, const cJSON **node, dsh_error *err)
{
    const char *reference;

    for (int hops = 0; (reference = dsh_json_string(*node, "$ref", NULL)); hops++) {
        if (!g_str_has_prefix(reference, "#/"))
            return dsh_fail(err, DSH_E_CONFIG,
                            "the reference '%s' leads out of the file; bundle the description "
                            "into one file",
                            reference);
        if (hops == MAX_HOPS)
            return dsh_fail(err, DSH_E_CONFIG, "the reference '%s' leads to itself", reference);
        if (!(*node = follow_pointer(description, reference + strlen("#/"))))
            return dsh_fail(err, DSH_E_CONFIG, "the reference '%s' leads nowhere", reference);
    }
    if (dsh_json_get(*node, "<<"))
        return dsh_fail(err, DSH_E_CONFIG,
                        "it uses YAML's merge key '<<'; convert the file to JSON");
    return *node ? 0 : dsh_fail(err, DSH_E_CONFIG, "a part of its description is missing");
}

const cJSON *description_resolve(const cJSON *description, const cJSON *node, dsh_error *err)
{
    return follow_reference(description, &node, err) < 0 ? NULL : node;
}

static const char *method_named(const char *key)
{
    static const char *const methods[] = {"GET",     "PUT",  "POST",  "DELETE",
                                          "OPTIONS", "HEAD", "PATCH", "TRACE"};

    for (size_t i = 0; key && i < G_N_ELEMENTS(methods); i++)
        if (g_ascii_strcasecmp(key, methods[i]) == 0)
            return methods[i];
    return NULL;
}

static bool is_named(const struct endpoint *endpoint, const char *name)
{
    size_t length = strlen(endpoint->method);

    return dsh_same(dsh_json_string(endpoint->operation, "operationId", NULL), name) ||
           (g_ascii_strncasecmp(name, endpoint->method, length) == 0 && name[length] == ' ' &&
            dsh_same(name + length + 1, endpoint->path));
}

int description_find(const cJSON *description, const char *name, struct endpoint *found,
                     dsh_error *err)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    int matches = 0;

    DSH_JSON_EACH(path, dsh_json_get(description, "paths")) {
        const cJSON *item = path->string ? description_resolve(description, path, NULL) : NULL;

        DSH_JSON_EACH(operation, item) {
            struct endpoint endpoint = {method_named(operation->string), path->string, item,
                                        operation};

            if (!endpoint.method)
                continue;
            g_ptr_array_add(ids, (char *)dsh_json_string(operation, "operationId", ""));
            if (is_named(&endpoint, name) && !matches++)
                *found = endpoint;
        }
    }
    if (matches == 1)
        return 0;
    const char *near = dsh_text_near(name, (const char *const *)ids->pdata, ids->len);

    if (!matches && near && *near)
        return dsh_fail(err, DSH_E_CONFIG, "the file has no such operation; did you mean '%s'?",
                        near);
    return dsh_fail(err, DSH_E_CONFIG,
                    "the file has %s; name one by its operationId, or as in 'GET /pets/{id}'",
                    matches ? "several operations with that id" : "no such operation");
}
