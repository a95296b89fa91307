/* The context pane: where the task stands, and what has changed in git. */
#include "app.h"

enum {
    LISTED_FILES = 200,
};

static void add_session(const struct app *app, GPtrArray *items, int width)
{
    const cJSON *stats = source_get(app, SOURCE_STATE, "stats"),
                *usage = source_get(app, SOURCE_STATE, "usage");
    g_autofree char *id = app->desk.session ? g_strndup(app->desk.session->id, 8) : NULL;
    const cJSON *budget = source_get(app, SOURCE_STATE, "budget");

    items_add_heading(items, "Session");
    if (!id) {
        items_add(items, NULL, NULL, DIM "Not begun");
        return;
    }
    items_add(items, NULL, NULL, "%s" DIM "  turn %ld, %ld steps", id,
              dsh_json_int(stats, "turns", 0), dsh_json_int(stats, "steps", 0));
    items_add(items, NULL, NULL, DIM "%ld in, %ld cached, %ld out",
              dsh_json_int(usage, "inputTokens", 0), dsh_json_int(usage, "cacheReadTokens", 0),
              dsh_json_int(usage, "outputTokens", 0));
    if (dsh_json_int(budget, "maxTokens", 0) ||
        cJSON_GetNumberValue(dsh_json_get(budget, "maxCost")) > 0)
        items_add_wrapped(items, width, "", dsh_json_string(budget, "message", ""));
}

static void open_diff(struct app *app, const char *args)
{
    act_diff(app, "git diff", dsh_str_of(args));
}

static void add_files(GPtrArray *items, const cJSON *files, bool staged)
{
    int count = 0;

    DSH_JSON_EACH(file, files) {
        const char *path = dsh_json_string(file, "path", ""),
                   *status = dsh_json_string(file, "status", "?");
        char letter[] = {dsh_same(status, "untracked") ? '?' : g_ascii_toupper(*status), '\0'};
        int64_t added = dsh_json_int(file, "added", 0), removed = dsh_json_int(file, "removed", 0);
        DSH_BUF(args);
        DSH_BUF(counts);

        if (count++ == LISTED_FILES)
            break;
        dsh_jsonf(&args, "{'path':%s,'staged':%i}", path, staged);
        /* The lines of an untracked or binary file are not counted. */
        if (added || removed)
            dsh_buf_printf(&counts, " +%ld -%ld", added, removed);
        items_add(items, open_diff, args.ptr, GOOD "%s" BAD "%s " PLAIN "%s" DIM "%s",
                  staged ? letter : " ", staged ? " " : letter, path, counts.ptr);
    }
}

static void add_git(const struct app *app, GPtrArray *items)
{
    const cJSON *git = source_get(app, SOURCE_GIT, NULL);

    if (!dsh_json_bool(git, "repository", false))
        return;
    items_add_heading(items, "Git");
    items_add(items, NULL, NULL, "%s" DIM "  ↑%ld ↓%ld", dsh_json_string(git, "branch", "detached"),
              dsh_json_int(git, "ahead", 0), dsh_json_int(git, "behind", 0));
    add_files(items, dsh_json_get(git, "staged"), true);
    add_files(items, dsh_json_get(git, "unstaged"), false);
}

GPtrArray *context_items(const struct app *app, int width)
{
    const cJSON *goal = source_get(app, SOURCE_STATE, "goal");
    GPtrArray *items = items_new();

    add_session(app, items, width);
    if (dsh_json_string(goal, "objective", NULL)) {
        items_add_heading(items, "Goal");
        items_add_wrapped(items, width, "", dsh_json_string(goal, "objective", ""));
        items_add(items, NULL, NULL, DIM "%s", dsh_json_string(goal, "status", ""));
    }
    panels_add_items(app, items, width);
    worktrees_add_items(app, items, width);
    add_git(app, items);
    return items;
}
