/* The context pane: where the task stands, and what has changed in git. */
#include "app.h"

enum {
    RECENT_CALLS = 4,
    LISTED_FILES = 200,
};

void items_add_heading(GPtrArray *items, const char *title)
{
    if (items->len)
        items_add(items, NULL, NULL, " ");
    items_add(items, NULL, NULL, BOLD "%s", title);
}

void items_add_wrapped(GPtrArray *items, int width, const char *mark, const char *text)
{
    g_autoptr(GPtrArray) lines = lines_new();
    DSH_BUF(styled);

    style(&styled, "%s", text);
    lines_wrap(lines, width, mark, *mark ? "  " : "", styled.ptr);
    for (guint i = 0; i < lines->len; i++)
        items_add_styled(items, lines->pdata[i]);
}

static const char *mark_of(const cJSON *object)
{
    const char *status = dsh_json_string(object, "status", "");

    if (dsh_list_has(DSH_LIST("completed", "done"), status))
        return GOOD "● ";
    if (dsh_list_has(DSH_LIST("in_progress", "running", "active"), status))
        return ACCENT "○ ";
    return dsh_list_has(DSH_LIST("failed", "lost", "blocked"), status) ? BAD "✗ " : DIM "· ";
}

static void add_session(const struct app *app, GPtrArray *items)
{
    const cJSON *stats = source_get(app, SOURCE_STATE, "stats"),
                *usage = source_get(app, SOURCE_STATE, "usage");
    g_autofree char *id = app->session ? g_strndup(app->session->id, 8) : NULL;
    const GList *link = app->talk.blocks.tail;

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
    for (int count = 0; link && count < RECENT_CALLS; link = link->prev) {
        const struct block *block = link->data;

        if (!block_is(block, "call"))
            continue;
        if (!count++)
            items_add_heading(items, "Recent tools");
        items_add(items, NULL, NULL, "%s " DIM "%s", dsh_json_string(block->entry, "name", ""),
                  dsh_json_string(block->entry, "subject", ""));
    }
}

static void add_statuses(GPtrArray *items, int width, const char *title, const cJSON *list,
                         const char *key)
{
    if (cJSON_GetArraySize(list))
        items_add_heading(items, title);
    DSH_JSON_EACH(each, list) {
        guint first = items->len;

        items_add_wrapped(items, width, mark_of(each), dsh_json_string(each, key, ""));
        struct item *item = items->pdata[first];

        item->text = g_strdup(dsh_json_string(each, "sessionId", NULL));
        item->act = item->text ? session_open : NULL;
    }
}

static void show_diff(struct app *app, const char *json)
{
    g_autoptr(cJSON) answer = dsh_json_tree(dsh_str_of(json));
    GPtrArray *lines = lines_new();

    lines_add_diff(lines, dialog_width(app), "", dsh_json_string(answer, "text", ""));
    dialog_page(app, dsh_json_string(dsh_json_get(answer, "result"), "path", "Changes"), lines);
}

void act_diff(struct app *app, const char *command, dsh_str args)
{
    call(app, CALL_AS_USER, show_diff, command, "%p", &args);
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
        DSH_BUF(args);

        if (count++ == LISTED_FILES)
            break;
        dsh_jsonf(&args, "{'path':%s,'staged':%i}", path, staged);
        items_add(items, open_diff, args.ptr, GOOD "%s" BAD "%s " PLAIN "%s" DIM " +%ld -%ld",
                  staged ? letter : " ", staged ? " " : letter, path,
                  dsh_json_int(file, "added", 0), dsh_json_int(file, "removed", 0));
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

    add_session(app, items);
    if (dsh_json_string(goal, "objective", NULL)) {
        items_add_heading(items, "Goal");
        items_add_wrapped(items, width, mark_of(goal), dsh_json_string(goal, "objective", ""));
    }
    add_statuses(items, width, "To-dos", source_get(app, SOURCE_STATE, "todos"), "content");
    add_statuses(items, width, "Jobs", source_get(app, SOURCE_STATE, "jobs"), "command");
    add_statuses(items, width, "Subagents", source_get(app, SOURCE_STATE, "subagents"),
                 "description");
    worktrees_add_items(app, items, width);
    add_git(app, items);
    return items;
}
