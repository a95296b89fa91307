#include "names.h"

struct names {
    dsh_ctx *ctx;
    GPtrArray *known;
    bool has_catalog;
    cJSON *problems;
};

static void add(const struct names *names, const char *name)
{
    g_ptr_array_add(names->known, g_strndup(name, strcspn(name, " ")));
}

/* A shipped plugin is installed even if this profile has no row of it. */
static void add_catalog(struct names *names)
{
    DSH_BUF(text);

    names->has_catalog = true;
    if (dsh_catalog_read(names->ctx, &text, NULL) < 0)
        return;
    g_autoptr(cJSON) catalog = dsh_json_tree(text.str);

    DSH_JSON_EACH(plugin, dsh_json_get(catalog, "plugins"))
        DSH_JSON_EACH(command, dsh_json_get(plugin, "commands"))
            add(names, command->valuestring ?: "");
}

static void check(struct names *names, const char *name, const char *origin, const char *fault)
{
    if (g_ptr_array_find_with_equal_func(names->known, name, g_str_equal, NULL))
        return;
    if (!names->has_catalog) {
        add_catalog(names);
        check(names, name, origin, fault);
        return;
    }
    const char *near =
        dsh_text_near(name, (const char *const *)names->known->pdata, names->known->len);
    DSH_BUF(problem);

    dsh_buf_printf(&problem, "%s: %s '%s', which no installed plugin offers", origin, fault, name);
    if (strchr(name, ' '))
        dsh_buf_puts(&problem, "; give only a command's first word");
    else if (near)
        dsh_buf_printf(&problem, "; did you mean '%s'?", near);
    cJSON_AddItemToArray(names->problems, cJSON_CreateString(problem.ptr));
}

void names_check(dsh_ctx *ctx, const cJSON *tree, cJSON *problems)
{
    g_autoptr(dsh_hooks) commands = ctx->hooks(ctx, DSH_COMMAND_V1, NULL);
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    const cJSON *origins = dsh_json_get(tree, "origins");
    struct names names = {ctx, known, .problems = problems};

    DSH_EACH_HOOK(hook, commands)
        add(&names, hook->key);
    /* A row that is not running cannot say what it offers, so its own word is taken. */
    DSH_JSON_EACH(row, dsh_json_get(tree, "rows"))
        if (!dsh_same(dsh_json_string(row, "state", NULL), "running"))
            DSH_JSON_EACH(name, dsh_json_get(row, "for"))
                add(&names, name->valuestring);
    DSH_JSON_EACH(role, dsh_json_get(tree, "roles"))
        if (!dsh_json_bool(role, "shipped", false))
            check(&names, dsh_json_string(role, "command", ""), dsh_json_string(role, "origin", ""),
                  "'commands' names the command");
    DSH_JSON_EACH(role, dsh_json_get(tree, "roles"))
        add(&names, dsh_json_string(role, "role", ""));
    DSH_JSON_EACH(row, dsh_json_get(tree, "rows"))
        DSH_JSON_EACH(name, dsh_json_get(row, "for"))
            check(&names, name->valuestring,
                  dsh_json_string(origins, dsh_json_string(row, "id", ""), ""),
                  "'for' names the command or role");
}
