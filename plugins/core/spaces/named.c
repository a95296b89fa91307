#include "named.h"
#include "path.h"
#include <dsh/agent.h>
#include <dsh/spaces.h>
#include <dshlib/space.h>

/* Commands with this prefix can refuse to let a session change its space. */
#define VETO_PREFIX "space-check "
#define BUILT_IN_ID "default"

struct named {
    dsh_ctx *ctx;
    dsh_settings *settings;
};

static cJSON *find_by(const cJSON *spaces, const char *key, const char *value)
{
    DSH_JSON_EACH(space, spaces)
        if (dsh_same(dsh_json_string(space, key, NULL), value))
            return (cJSON *)space;
    return NULL;
}

static cJSON *space_new(const char *id, const char *name, const char *root)
{
    DSH_BUF(json);

    dsh_jsonf(&json, "{'id':%s,'name':%s,'root':%s}", id, name, root);
    return dsh_json_tree(json.str);
}

static char *real_folder(const char *base, const char *path)
{
    g_autofree char *real = path_resolve(base, path);

    return real && g_file_test(real, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&real) : NULL;
}

/* What is wrong with a configured space, to be freed; NULL if nothing is. */
static char *find_problem(const cJSON *good, const char *id, const char *root, const char *real)
{
    if (!real)
        return g_strdup_printf("the space '%s' has no folder at %s; `dshc space relocate %s "
                               "FOLDER` repairs it, and `dshc space remove %s` drops it",
                               id, root, id, id);
    if (find_by(good, "id", id))
        return g_strdup_printf("the space '%s' appears twice; `dshc space remove %s` drops the "
                               "first",
                               id, id);
    return NULL;
}

/* Sorts the configured spaces into the good ones, with real roots, and the bad ones. */
static int load_configured(const struct named *named, cJSON *good, cJSON *bad, dsh_error *err)
{
    DSH_LOCK(&named->settings->lock);
    const cJSON *config = dsh_settings_get(named->settings, err);

    DSH_JSON_EACH(space, dsh_json_get(config, "spaces")) {
        const char *id = dsh_json_string(space, "id", "");
        const char *root = dsh_json_string(space, "root", "");
        g_autofree char *real = *root == '/' ? real_folder("/", root) : NULL;
        g_autofree char *problem = find_problem(good, id, root, real);
        cJSON *listed = space_new(id, dsh_json_string(space, "name", ""), real ?: root);

        if (problem) {
            cJSON_AddStringToObject(listed, "problem", problem);
            dsh_error_set(err, DSH_E_CONFIG, "spaces.json: %s", problem);
        }
        cJSON_AddItemToArray(problem ? bad : good, listed);
    }
    return config && !bad->child ? 0 : -1;
}

static cJSON *built_in_new(const dsh_ctx *ctx)
{
    g_autofree char *root = g_build_filename(ctx->home, DSH_WORKSPACES_DIR, BUILT_IN_ID, NULL);

    dsh_dir_make(root, NULL);
    return space_new(BUILT_IN_ID, "Workspace", root);
}

/* The first is always good: without such a space there is the built-in workspace. The bad ones come
 * last, and `fault` says what is wrong with one of them, or with the file. */
static cJSON *load(const struct named *named, dsh_error *fault)
{
    cJSON *spaces = cJSON_CreateArray();
    g_autoptr(cJSON) bad = cJSON_CreateArray();

    load_configured(named, spaces, bad, fault);
    if (!spaces->child) {
        cJSON_AddItemToArray(spaces, built_in_new(named->ctx));
        cJSON_AddTrueToObject(spaces->child, "built_in");
    }
    while (bad->child)
        cJSON_AddItemToArray(spaces, cJSON_DetachItemFromArray(bad, 0));
    return spaces;
}

static int list_run(void *data, G_GNUC_UNUSED dsh_invocation *call, dsh_buf *result,
                    G_GNUC_UNUSED dsh_error *err)
{
    dsh_error fault = {0};
    g_autoptr(cJSON) spaces = load(data, &fault);

    dsh_jsonf(result, "{'spaces':");
    dsh_json_print(result, spaces);
    if (*fault.code)
        dsh_jsonf(result, "'problem':%s", fault.message);
    dsh_jsonf(result, "}");
    return 0;
}

static void list_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);

    DSH_JSON_EACH(space, dsh_json_get(tree, "spaces"))
        dsh_buf_printf(text, "%-16s %-24s %s%s\n", dsh_json_string(space, "id", ""),
                       dsh_json_string(space, "name", ""), dsh_json_string(space, "root", ""),
                       dsh_json_get(space, "problem") ? "  (unusable)" : "");
    if (dsh_json_get(tree, "problem"))
        dsh_buf_printf(text, "error: %s\n", dsh_json_string(tree, "problem", ""));
}

static int check_run(void *data, G_GNUC_UNUSED dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                     dsh_error *err)
{
    g_autoptr(cJSON) good = cJSON_CreateArray();
    g_autoptr(cJSON) bad = cJSON_CreateArray();

    return load_configured(data, good, bad, err);
}

static int check_may_move(dsh_ctx *ctx, const dsh_invocation *call, dsh_error *err)
{
    DSH_ACQUIRE(dsh_agent_v1, agent, ctx, DSH_AGENT_V1);

    if (agent && agent->running(agent, call->session))
        return dsh_fail(err, "agent_busy", "a turn is running; stop it before changing the space");
    return dsh_space_vetoes(ctx, VETO_PREFIX, call, err);
}

static int use_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const struct named *named = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const char *name = dsh_json_string(args, "name", "");
    dsh_error fault = {0};
    g_autoptr(cJSON) spaces = load(named, &fault);
    const cJSON *space = find_by(spaces, "id", name) ?: find_by(spaces, "name", name);
    g_autofree char *cwd = call->in_shell ? g_get_current_dir() : g_strdup(call->cwd);
    g_autofree char *root = real_folder(cwd, dsh_json_string(space, "root", name));

    if (dsh_json_get(space, "problem"))
        return dsh_fail(err, DSH_E_USAGE, "%s", dsh_json_string(space, "problem", ""));
    if (!root)
        return dsh_fail(err, DSH_E_USAGE, "'%s' is neither a space nor a folder; %s", name,
                        *fault.code ? fault.message : "`dshc space list` shows the spaces");
    if (check_may_move(named->ctx, call, err) < 0)
        return -1;
    g_autofree char *message = g_strdup_printf("The session works in %s.", root);
    const char *id = dsh_json_string(space ?: find_by(spaces, "root", root), "id", NULL);

    dsh_jsonf(result, "{'id':%s,'root':%s,'message':%s}", id, root, message);
    return call->session->set_root(call->session, root, id, err);
}

/* One change to the list in the file. */
struct change {
    int (*apply)(const struct change *change, cJSON *spaces, dsh_error *err);
    const dsh_ctx *ctx;
    const cJSON *args;
    const char *cwd;
    dsh_buf *result;
};

static char *unused_id(const cJSON *spaces, const char *name)
{
    g_autofree char *stem =
        g_strcanon(g_ascii_strdown(name, -1), G_CSET_a_2_z G_CSET_DIGITS "_.", '-');
    char *id = g_strdup(stem[strspn(stem, "-")] ? stem : "space");

    for (int number = 2; find_by(spaces, "id", id); number++) {
        g_free(id);
        id = g_strdup_printf("%s-%d", stem[strspn(stem, "-")] ? stem : "space", number);
    }
    return id;
}

static int apply_add(const struct change *change, cJSON *spaces, dsh_error *err)
{
    const char *path = dsh_json_string(change->args, "path", ".");
    g_autofree char *root = real_folder(change->cwd, path);

    if (!root)
        return dsh_fail(err, "not_found", "there is no folder '%s'", path);
    g_autofree char *folder_name = g_path_get_basename(root);
    const char *name = dsh_json_string(change->args, "name", folder_name);
    g_autofree char *id = unused_id(spaces, name);
    cJSON *existing = find_by(spaces, "root", root), *space = existing ?: space_new(id, name, root);
    g_autofree char *message =
        g_strdup_printf("The space '%s' is %s.", dsh_json_string(space, "id", ""), root);

    if (!existing)
        cJSON_AddItemToArray(spaces, space);
    dsh_jsonf(change->result, "{'created':%i,'message':%s,'space':", !existing, message);
    dsh_json_print(change->result, space);
    dsh_jsonf(change->result, "}");
    return 0;
}

/* Renames, relocates, moves or, given only an id, removes. */
static int apply_edit(const struct change *change, cJSON *spaces, dsh_error *err)
{
    const char *id = dsh_json_string(change->args, "id", "");
    const char *name = dsh_json_string(change->args, "name", NULL);
    int64_t position = dsh_json_int(change->args, "position", 0);
    const char *path = dsh_json_string(change->args, "path", NULL);
    g_autofree char *root = path ? real_folder(change->cwd, path) : NULL;
    cJSON *space = find_by(spaces, "id", id);

    if (path && !root)
        return dsh_fail(err, "not_found", "there is no folder '%s'", path);
    /* The file is the only place for a name, so the built-in workspace moves into it. */
    if (!space && name && dsh_same(id, BUILT_IN_ID))
        cJSON_AddItemToArray(spaces, space = built_in_new(change->ctx));
    if (!space)
        return dsh_fail(err, "not_found", "spaces.json has no space with the id '%s'", id);
    if (name)
        cJSON_ReplaceItemInObjectCaseSensitive(space, "name", cJSON_CreateString(name));
    else if (root)
        cJSON_ReplaceItemInObjectCaseSensitive(space, "root", cJSON_CreateString(root));
    else if (position)
        cJSON_InsertItemInArray(spaces, (int)MIN(position - 1, INT_MAX),
                                cJSON_DetachItemViaPointer(spaces, space));
    else
        cJSON_Delete(cJSON_DetachItemViaPointer(spaces, space));
    dsh_jsonf(change->result, "{'id':%s,'message':%s}", id,
              name || root || position ? "Saved."
                                       : "Removed from the list. The folder is untouched.");
    return 0;
}

static int edit_file(void *data, dsh_str current, dsh_buf *edited, dsh_error *err)
{
    const struct change *change = data;
    g_autoptr(cJSON) old = dsh_json_tree(dsh_json_member(current, "spaces"));
    g_autoptr(cJSON) spaces = old ? g_steal_pointer(&old) : cJSON_CreateArray();
    DSH_BUF(json);

    if (!cJSON_IsArray(spaces))
        return dsh_fail(err, DSH_E_CONFIG, "spaces.json: 'spaces' must be an array");
    if (change->apply(change, spaces, err) < 0)
        return -1;
    dsh_json_print(&json, spaces);
    dsh_json_with(edited, current, "spaces", json.str);
    return 0;
}

static int change_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    dsh_ctx *ctx = ((const struct named *)data)->ctx;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    struct change change = {dsh_json_get(args, "id") ? apply_edit : apply_add, ctx, args, call->cwd,
                            result};

    return ctx->edit_settings(ctx, edit_file, &change, err);
}

#define ID_PROPERTY DSH_JSON("id": {"type": "string", "description": "The space's id"})
#define PATH_PROPERTY DSH_JSON("path": {"type": "string", "description": "By default this folder"})
#define FOLDER_PROPERTY DSH_JSON("path": {"type": "string", "description": "The folder"})
#define POSITION_PROPERTY \
    DSH_JSON("position": {"type": "integer", "minimum": 1, "description": "From 1"})
#define NAME_PROPERTY \
    DSH_JSON("name": {"type": "string", "minLength": 1, "description": "Its name"})

static const dsh_command_v1 commands[] = {
    {"space list", "List the named spaces", .run = list_run, .render = list_render},
    {"space use", "Move a session to a space or folder",
     DSH_JSON({"required": ["name"], "properties": {
         "name": {"type": "string", "description": "A space's id or name, or a folder"}}}),
           DSH_LIST("name..."), .flags = DSH_COMMAND_NEEDS_SESSION, .run = use_run},
         {"space add", "Name a folder as a space", DSH_ARGS((), PATH_PROPERTY "," NAME_PROPERTY),
          DSH_LIST("path..."), .run = change_run},
         {"space rename", "Rename a space", DSH_ARGS(("id", "name"), ID_PROPERTY "," NAME_PROPERTY),
          DSH_LIST("id", "name..."), .run = change_run},
         {"space relocate", "Point a space at the folder's new place",
          DSH_ARGS(("id", "path"), ID_PROPERTY "," FOLDER_PROPERTY), DSH_LIST("id", "path..."),
          .run = change_run},
         {"space move", "Change a space's place in the list, whose first is the default",
          DSH_ARGS(("id", "position"), ID_PROPERTY "," POSITION_PROPERTY),
          DSH_LIST("id", "position"), .run = change_run},
         {"space remove", "Take a space off the list", DSH_ARGS(("id"), ID_PROPERTY),
          DSH_LIST("id"), .run = change_run},
         {"config-check spaces", "Check that the spaces exist", .flags = DSH_COMMAND_HIDDEN,
          .run = check_run},
};

int named_spaces_start(dsh_ctx *ctx, dsh_error *err)
{
    struct named *named = dsh_ctx_alloc(ctx, sizeof *named);

    *named = (struct named){ctx, dsh_settings_new(ctx)};
    return dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), named, err);
}
