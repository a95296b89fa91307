#include "pin.h"

void pin_declare(struct fold *fold, const struct layer *layer, const char *where, dsh_str pin)
{
    if (!layer->shipped || fold->pin)
        fold_problem(fold, "%s: 'pin' is for the layers that come with dshc", where);
    else
        fold->pin = dsh_json_tree(pin);
}

static bool is_provider(const struct fold *fold, const struct spec *spec)
{
    return dsh_json_has_string(dsh_json_get(fold->pin, "plugins"), spec->name);
}

/* What the managed layer chose, as ROW, ROW/MORE or a name that leaves the row open; or NULL. */
static cJSON *read_choice(const struct fold *fold)
{
    const cJSON *choice = dsh_json_get(fold->pin, "choice");
    const struct spec *spec = fold_find(fold, dsh_json_string(choice, "row", ""));
    const struct member *member =
        spec && spec->locked ? members_find(spec->config, dsh_json_string(choice, "key", ""))
                             : NULL;

    return member ? dsh_json_tree(dsh_str_of(member->json)) : NULL;
}

static bool is_chosen(const struct spec *spec, const char *choice)
{
    return choice && strcspn(choice, "/") == strlen(spec->id) && g_str_has_prefix(choice, spec->id);
}

static bool has_named_provider(const struct fold *fold, const char *choice)
{
    for (guint i = 0; i < fold->specs->len; i++) {
        const struct spec *spec = fold->specs->pdata[i];

        if (is_provider(fold, spec) && !spec->disabled && (spec->locked || is_chosen(spec, choice)))
            return true;
    }
    return false;
}

/* The row keeps its settings file, which the values set here outrank. */
static void lock_route(struct fold *fold, const cJSON *route)
{
    struct spec *spec = fold_find(fold, route->string);
    DSH_BUF(values);

    if (!spec || spec->locked)
        return;
    dsh_json_print(&values, route);
    members_set(spec->config, fold->options->managed, values.str, values.str, true);
    spec->locked = true;
}

void pin_apply(struct fold *fold)
{
    g_autoptr(cJSON) chosen = read_choice(fold);
    const char *choice = cJSON_GetStringValue(chosen);
    bool names_provider = has_named_provider(fold, choice);

    fold->is_pinned = choice || names_provider;
    if (!fold->is_pinned)
        return;
    for (guint i = 0; i < fold->specs->len; i++) {
        struct spec *spec = fold->specs->pdata[i];

        if (!is_provider(fold, spec) || spec->locked)
            continue;
        spec->disabled |= names_provider && !is_chosen(spec, choice);
        spec->locked = true;
    }
    DSH_JSON_EACH(route, dsh_json_get(fold->pin, "locks"))
        lock_route(fold, route);
}

const char *pin_closed_point(const struct fold *fold, const struct spec *spec, const char *plugin)
{
    if (!fold->is_pinned || spec->from_managed ||
        dsh_json_has_string(dsh_json_get(fold->library_rules, "open_to_users"), plugin))
        return NULL;
    return g_intern_string(dsh_json_string(fold->pin, "closes", NULL));
}
