/* Which command some words name, or were meant to name. */
#include "commands.h"

cJSON *command_schema(const dsh_command_v1 *command)
{
    return dsh_json_tree(dsh_str_of(command->args_schema ?: DSH_JSON({"properties": {}})));
}

static const dsh_hook *find_named(const dsh_hooks *all, const char *name)
{
    DSH_EACH_HOOK(hook, all)
        if (dsh_same(hook->key, name))
            return hook;
    return NULL;
}

const dsh_hook *command_find(const dsh_hooks *all, const char *const **words)
{
    const char *const *word = *words;
    g_autofree char *pair = word[0] && word[1] ? g_strjoin(" ", word[0], word[1], NULL) : NULL;
    const dsh_hook *hook = pair ? find_named(all, pair) : NULL;

    if (hook)
        *words += 2;
    else if (word[0] && (hook = find_named(all, word[0])))
        *words += 1;
    return hook;
}

static void add_name(GPtrArray *names, const char *name)
{
    g_autofree char *first = g_strndup(name, strcspn(name, " "));

    if (!g_ptr_array_find_with_equal_func(names, first, g_str_equal, NULL))
        g_ptr_array_add(names, g_steal_pointer(&first));
}

static bool is_role(const cJSON *tree, const char *name)
{
    DSH_JSON_EACH(declared, dsh_json_get(tree, "roles"))
        if (dsh_same(dsh_json_string(declared, "role", NULL), name))
            return true;
    return false;
}

/* A mistyped command mounts no row that is only for the right one. */
static void add_unmounted(const cJSON *tree, GPtrArray *names)
{
    DSH_JSON_EACH(row, dsh_json_get(tree, "rows"))
        DSH_JSON_EACH(command, dsh_json_get(row, "for"))
            if (dsh_same(dsh_json_string(row, "state", NULL), "unmounted") &&
                !is_role(tree, command->valuestring))
                add_name(names, command->valuestring);
}

int command_unknown(dsh_ctx *ctx, const char *const *words, const char *prefix, dsh_error *err)
{
    g_autoptr(dsh_hooks) all = ctx->hooks(ctx, DSH_COMMAND_V1, NULL);
    g_autofree char *group = g_strconcat(words[0] ?: "", " ", NULL);
    g_autoptr(GPtrArray) verbs = g_ptr_array_new();
    g_autoptr(GPtrArray) firsts = g_ptr_array_new_with_free_func(g_free);
    const dsh_host_v1 *host = ctx->service(ctx, DSH_HOST_V1);
    DSH_BUF(described);
    DSH_BUF(hint);

    host->describe(host, &described);
    g_autoptr(cJSON) tree = dsh_json_tree(described.str);

    DSH_EACH_HOOK(hook, all) {
        if (((const dsh_command_v1 *)hook->table)->flags & DSH_COMMAND_HIDDEN)
            continue;
        if (g_str_has_prefix(hook->key, group))
            g_ptr_array_add(verbs, (char *)hook->key + strlen(group));
        add_name(firsts, hook->key);
    }
    if (*prefix != '/')
        add_unmounted(tree, firsts);
    const GPtrArray *names = verbs->len ? verbs : firsts;
    const char *wrong = (verbs->len ? words[1] : words[0]) ?: "";
    const char *near = dsh_text_near(wrong, (const char *const *)names->pdata, names->len);

    if (verbs->len)
        dsh_text_suggest(&hint, wrong, (const char *const *)names->pdata, names->len);
    else if (near)
        dsh_buf_printf(&hint, "; did you mean '%s'?", near);
    if (verbs->len && !*wrong)
        return dsh_fail(err, DSH_E_USAGE, "`%s%s` needs a second word%s (see `%shelp`)", prefix,
                        words[0], hint.ptr, prefix);
    if (*prefix == '/')
        return dsh_fail(err, DSH_E_USAGE, "there is no command '/%s%s'%s (see `/help`)",
                        verbs->len ? group : "", wrong, hint.ptr);
    return dsh_fail(err, DSH_E_USAGE, "the profile '%s' has no command '%s%s'%s (see `%shelp`)",
                    dsh_json_string(tree, "profile", ""), verbs->len ? group : "", wrong, hint.ptr,
                    prefix);
}
