#include "sandbox.h"

static struct rule *rule_at(const struct plan *plan, guint index)
{
    return &g_array_index(plan->rules, struct rule, index);
}

/* A folder's path is a prefix of all below it, so byte order puts it first. */
void plan_add(struct plan *plan, const char *path, enum mode mode)
{
    guint place = 0;

    while (place < plan->rules->len && strcmp(rule_at(plan, place)->path, path) < 0)
        place++;
    if (place < plan->rules->len && dsh_same(rule_at(plan, place)->path, path))
        rule_at(plan, place)->mode = MAX(rule_at(plan, place)->mode, mode);
    else
        g_array_insert_vals(plan->rules, place, &(struct rule){g_strdup(path), mode}, 1);
}

enum mode plan_mode(const struct plan *plan, const char *path)
{
    enum mode mode = MODE_READ;

    EACH_RULE(rule, plan)
        if (dsh_path_within(path, rule->path))
            mode = rule->mode;
    return mode;
}

void plan_clear(struct plan *plan)
{
    for (guint i = 0; plan->rules && i < plan->rules->len; i++)
        g_free(rule_at(plan, i)->path);
    g_clear_pointer(&plan->rules, g_array_unref);
    g_free(plan->temp);
    g_free(plan->cache);
}

/* The exceptions open the home, and nothing else that is unreadable. */
static bool is_denied(const cJSON *list, const char *home, const char *path)
{
    DSH_JSON_EACH(closed, dsh_json_get(list, "unreadable"))
        if (!dsh_same(closed->valuestring, home) && dsh_path_within(path, closed->valuestring))
            return true;
    return false;
}

int plan_build(struct plan *plan, const struct sandbox *sandbox, dsh_session *session,
               const char *root, dsh_error *err)
{
    const dsh_spaces_v1 *spaces = sandbox->spaces;
    const char *home = sandbox->ctx->home;
    DSH_BUF(json);

    if (!g_file_test(root, G_FILE_TEST_IS_DIR))
        return dsh_fail(err, "cwd_missing", "the folder '%s' no longer exists", root);
    if (spaces->check(spaces, session, root, root, DSH_ACCESS_READ, err) < 0 ||
        spaces->protected_paths(spaces, session, root, &json, err) < 0 ||
        dsh_dir_make(home, err) < 0)
        return -1;
    g_autoptr(cJSON) list = dsh_json_tree(json.str);
    bool writable = true;

    plan->root = root;
    plan->rules = g_array_new(false, false, sizeof(struct rule));
    DSH_JSON_EACH(path, dsh_json_get(list, "read_only"))
        writable &= !dsh_path_within(root, path->valuestring);
    plan_add(plan, root, writable ? MODE_WRITE : MODE_READ);
    DSH_JSON_EACH(path, dsh_json_get(list, "unreadable"))
        plan_add(plan, path->valuestring, MODE_HIDDEN);
    DSH_JSON_EACH(path, dsh_json_get(list, "readable"))
        if (!dsh_same(path->valuestring, root) && !is_denied(list, home, path->valuestring))
            plan_add(plan, path->valuestring, MODE_READ);
    DSH_JSON_EACH(path, dsh_json_get(list, "read_only"))
        if (plan_mode(plan, path->valuestring) != MODE_HIDDEN)
            plan_add(plan, path->valuestring, MODE_READ);
    return 0;
}
