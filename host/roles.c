#include "roles.h"

static void role_free(void *data)
{
    struct role *role = data;

    g_free(role->command);
    g_free(role->name);
    g_free(role->origin);
    g_free(role);
}

GPtrArray *roles_new(void)
{
    return g_ptr_array_new_with_free_func(role_free);
}

/* NULL stands for any. */
static struct role *find(const struct fold *fold, const char *command, const char *name)
{
    for (guint i = 0; i < fold->roles->len; i++) {
        struct role *role = fold->roles->pdata[i];

        if ((!command || dsh_same(role->command, command)) && (!name || dsh_same(role->name, name)))
            return role;
    }
    return NULL;
}

static void add(struct fold *fold, const struct layer *layer, const char *where,
                const char *command, const char *name)
{
    /* A command that mends runs even though a guard has failed to start. */
    if (dsh_same(name, ROLE_MENDING) && fold->is_managed && !fold->in_managed && !layer->shipped) {
        g_ptr_array_add(
            fold->discards,
            g_strdup_printf("%s is ignored, as only %s may give a command the role '" ROLE_MENDING
                            "'",
                            where, fold->options->managed));
        return;
    }
    if (dsh_same(name, ROLE_DEFAULT))
        g_ptr_array_remove(fold->roles, find(fold, NULL, ROLE_DEFAULT));
    struct role *role = g_new(struct role, 1);

    *role = (struct role){g_strdup(command), g_strdup(name), g_strdup(where), layer->shipped};
    g_ptr_array_add(fold->roles, role);
}

void roles_add(struct fold *fold, const struct layer *layer, const char *where,
               const cJSON *commands)
{
    DSH_JSON_EACH(command, commands)
        DSH_JSON_EACH(name, command)
            if (!find(fold, command->string, name->valuestring))
                add(fold, layer, where, command->string, name->valuestring);
}

bool roles_has(const struct fold *fold, const char *command, const char *name)
{
    return command && find(fold, command, name);
}

const char *roles_default_command(const struct fold *fold)
{
    const struct role *role = find(fold, NULL, ROLE_DEFAULT);

    return role ? role->command : NULL;
}

bool roles_mount(const struct fold *fold, const struct spec *spec, const char *command)
{
    if (!command || !spec->commands)
        return true;
    for (char **name = spec->commands; *name; name++)
        if (dsh_same(*name, command) || find(fold, command, *name))
            return true;
    return false;
}
