#include "plan.h"

#define EACH_PATH(name, plan, key) DSH_JSON_EACH(name, dsh_json_get((plan)->reach, key))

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

enum mode rules_mode(const GArray *rules, const char *path)
{
    enum mode mode = MODE_HIDDEN;

    EACH_RULE(rule, rules)
        if (dsh_path_within(path, rule->path))
            mode = rule->mode;
    return mode;
}

enum mode plan_mode(const struct plan *plan, const char *path)
{
    return rules_mode(plan->rules, path);
}

/* Adds a rule that only narrows what is there. */
static void plan_freeze(struct plan *plan, const char *path)
{
    if (plan_mode(plan, path) == MODE_WRITE)
        plan_add(plan, path, MODE_READ);
}

void plan_show(struct plan *plan, const char *path)
{
    if (plan_mode(plan, path) == MODE_HIDDEN)
        plan_add(plan, path, MODE_READ);
}

void plan_freeze_listed(struct plan *plan, const cJSON *list)
{
    DSH_JSON_EACH(path, dsh_json_get(list, "read_only"))
        plan_freeze(plan, path->valuestring);
}

const char *plan_place(const struct plan *plan, const char *key)
{
    return dsh_json_string(plan->reach, key, NULL);
}

void plan_clear(struct plan *plan)
{
    for (guint i = 0; plan->rules && i < plan->rules->len; i++)
        g_free(rule_at(plan, i)->path);
    g_clear_pointer(&plan->rules, g_array_unref);
    g_clear_pointer(&plan->folders, g_ptr_array_unref);
    g_clear_pointer(&plan->reach, cJSON_Delete);
}

/* `spared` may be NULL. */
static bool is_listed(const struct plan *plan, const char *key, const char *path,
                      const char *spared)
{
    EACH_PATH(listed, plan, key)
    if (!dsh_same(listed->valuestring, spared) && dsh_path_within(path, listed->valuestring))
        return true;
    return false;
}

static void add_folder(struct plan *plan, const char *path, bool writable)
{
    plan_add(plan, path, writable ? MODE_WRITE : MODE_READ);
    if (writable && g_file_test(path, G_FILE_TEST_IS_DIR))
        g_ptr_array_add(plan->folders, (char *)path);
}

static void add_allowed(struct plan *plan, const struct services *services, dsh_session *session)
{
    const dsh_spaces_v1 *spaces = services->spaces;
    const char *user_home = plan_place(plan, "user_home");

    add_folder(plan, plan->root, !is_listed(plan, "read_only", plan->root, NULL));
    EACH_PATH(path, plan, "writable")
    if (!dsh_path_within(path->valuestring, plan->root))
        add_folder(plan, path->valuestring,
                   !is_listed(plan, "fixed", path->valuestring, NULL) &&
                       spaces->check(spaces, session, plan->root, path->valuestring,
                                     DSH_ACCESS_WRITE, NULL) == 0);
    EACH_PATH(path, plan, "shown")
    if (plan_mode(plan, path->valuestring) != MODE_WRITE)
        plan_add(plan, path->valuestring, MODE_READ);
    bool home_is_closed = plan_mode(plan, user_home) == MODE_HIDDEN;

    EACH_PATH(path, plan, "system")
    plan_show(plan, path->valuestring);
    if (home_is_closed && plan_mode(plan, user_home) != MODE_HIDDEN &&
        !dsh_json_has_string(dsh_json_get(plan->reach, "system"), user_home))
        plan_add(plan, user_home, MODE_HIDDEN);
    plan_show(plan, services->ctx->lib_dir);
}

static void add_protected(struct plan *plan, const char *home)
{
    EACH_PATH(path, plan, "unreadable")
    plan_add(plan, path->valuestring, MODE_HIDDEN);
    /* The exceptions open the home, and nothing else that is unreadable. */
    EACH_PATH(path, plan, "readable")
    if (!is_listed(plan, "unreadable", path->valuestring, home))
        plan_show(plan, path->valuestring);
    plan_freeze_listed(plan, plan->reach);
    EACH_PATH(path, plan, "fixed")
    if (!dsh_path_within(plan->root, path->valuestring) &&
        g_file_test(path->valuestring, G_FILE_TEST_EXISTS))
        plan_freeze(plan, path->valuestring);
    EACH_PATH(path, plan, "guarded")
    plan_freeze(plan, path->valuestring);
}

int plan_build(struct plan *plan, const struct services *services, dsh_session *session,
               const char *root, dsh_str grants, dsh_error *err)
{
    const dsh_spaces_v1 *spaces = services->spaces;
    const char *home = services->ctx->home;
    DSH_BUF(json);

    if (!g_file_test(root, G_FILE_TEST_IS_DIR))
        return dsh_fail(err, "cwd_missing", "the folder '%s' no longer exists", root);
    if (spaces->check(spaces, session, root, root, DSH_ACCESS_READ, err) < 0 ||
        services->reach->describe(services->reach, session, root, grants, &json, err) < 0 ||
        dsh_dir_make(home, err) < 0)
        return -1;
    *plan = (struct plan){root, dsh_json_tree(json.str), g_ptr_array_new(),
                          g_array_new(false, false, sizeof(struct rule))};
    add_allowed(plan, services, session);
    add_protected(plan, home);
    return 0;
}
