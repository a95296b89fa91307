#include "spec.h"

static void member_free(void *data)
{
    struct member *member = data;

    g_free(member->key);
    g_free(member->json);
    g_free(member->file);
    g_free(member);
}

GPtrArray *members_new(void)
{
    return g_ptr_array_new_with_free_func(member_free);
}

struct member *members_find(const GPtrArray *members, const char *key)
{
    for (guint i = 0; i < members->len; i++)
        if (dsh_same(((struct member *)members->pdata[i])->key, key))
            return members->pdata[i];
    return NULL;
}

void members_put(GPtrArray *members, const struct member *member)
{
    struct member *copy = g_memdup2(member, sizeof *member);

    copy->key = g_strdup(member->key);
    copy->json = g_strdup(member->json);
    copy->file = g_strdup(member->file);
    g_ptr_array_remove(members, members_find(members, member->key));
    g_ptr_array_add(members, copy);
}

void members_set(GPtrArray *members, const char *file, dsh_str text, dsh_str object, bool from_set)
{
    for (dsh_json_walk walk = {.rest = object}; dsh_json_next(&walk);) {
        const char *after_key = walk.key.ptr + walk.key.len;
        const char *start = (const char *)memchr(after_key, ':', walk.value.ptr - after_key) + 1;
        g_autofree char *key = dsh_json_unquote((dsh_str){walk.key.ptr - 1, walk.key.len + 2});
        g_autofree char *json = g_strndup(start, (size_t)(walk.rest.ptr - start));

        members_put(members,
                    &(struct member){key, json, (char *)file,
                                     dsh_text_line_at(text, (size_t)(start - text.ptr)), from_set});
    }
}

void members_write(const GPtrArray *members, dsh_buf *json)
{
    dsh_jsonf(json, "{");
    for (guint i = 0; i < members->len; i++) {
        const struct member *member = members->pdata[i];

        dsh_jsonf(json, "%s:", member->key);
        dsh_json_compact(json, dsh_str_of(member->json));
    }
    dsh_jsonf(json, "}");
}

struct spec *spec_new(const char *id)
{
    struct spec *spec = g_new0(struct spec, 1);

    spec->id = g_strdup(id);
    spec->config = members_new();
    spec->layers = g_ptr_array_new_with_free_func(g_free);
    return spec;
}

void spec_free(struct spec *spec)
{
    if (!spec)
        return;
    g_free(spec->id);
    g_free(spec->name);
    g_free(spec->library);
    g_free(spec->origin);
    g_free(spec->optional_patch);
    g_strfreev(spec->commands);
    g_free(spec->settings);
    g_free(spec->settings_hidden);
    g_free(spec->layer_dir);
    g_ptr_array_unref(spec->config);
    g_ptr_array_unref(spec->layers);
    g_free(spec);
}

static void spec_fingerprint(const struct spec *spec, dsh_buf *json)
{
    dsh_jsonf(json, "%s,%i,%i,%i,%s,%i,%s", spec->library, spec->disabled, spec->optional,
              spec->locked, spec->settings, spec->settings_hidden != NULL, spec->layer_dir);
    dsh_json_list(json, (const char *const *)spec->commands);
    members_write(spec->config, json);
    for (guint i = 0; i < spec->config->len; i++)
        dsh_jsonf(json, "%i", ((struct member *)spec->config->pdata[i])->from_set);
}

bool spec_equal(const struct spec *a, const struct spec *b)
{
    DSH_BUF(first);
    DSH_BUF(second);

    spec_fingerprint(a, &first);
    spec_fingerprint(b, &second);
    return dsh_str_equal(first.str, second.str);
}
