/* The project's worktrees, as the cards of `workbench worktrees`. */
#include "panes.h"

enum {
    STEP_BUTTONS = 2
};

static GtkWidget *draw_patch(UNUSED struct app *app, const cJSON *result)
{
    const cJSON *file = cJSON_GetArrayItem(dsh_json_get(result, "files"), 0);
    g_autoptr(cJSON) diff = dsh_diff_files(json_text(file, "patch"));

    return diff_new(diff, false);
}

static GtkWidget *load_patch(struct app *app, const cJSON *file)
{
    cJSON *args = json_new("{'id':%s,'path':%s}", json_text(file, "id"), json_text(file, "path"));

    return loaded_new(app, (dsh_order){"worktree diff", .args = args}, draw_patch);
}

static GtkWidget *draw_files(struct app *app, const cJSON *result)
{
    const char *id = json_text(result, "checkout_id");
    GtkWidget *box = stack_new(0);

    if (dsh_json_bool(result, "stale", false))
        box_add(box, notice_new("The worktree has changed since its review. These are its files as "
                                "they are now, and they need a new review.",
                                "warning"));
    DSH_JSON_EACH(each, dsh_json_get(result, "files")) {
        g_autoptr(cJSON) file = json_set(json_copy(each), "id", cJSON_CreateString(id));

        box_add(box, change_new(app, id, file, load_patch));
    }
    if (!gtk_widget_get_first_child(box))
        box_add(box, line_new("The task has changed nothing.", "dim"));
    return box;
}

static GtkWidget *load_files(struct app *app, const cJSON *step)
{
    cJSON *args = json_set(json_copy(dsh_json_get(step, "args")), "all", cJSON_CreateTrue());

    return loaded_new(app, (dsh_order){"worktree diff", .args = args}, draw_files);
}

static cJSON *deed_of(const cJSON *step)
{
    if (!dsh_json_get(step, "message"))
        return json_copy(step);
    return json_set(json_copy(step), "form",
                    json_new("{'title':%s,'label':'Commit','fields':[{'name':'message',"
                             "'label':'Commit message','kind':'long','value':%s}]}",
                             json_text(step, "label"), json_text(step, "message")));
}

static void add_conflict(GtkWidget *box, const cJSON *conflict)
{
    box_add(box, notice_new("The task and Local changed the same lines.", "error"));
    box_add(box, styled(code_new(json_text(conflict, "lines"), ""), "well padded"));
}

/* A check changes no record, so only its result offers the way out of a conflict. */
static GtkWidget *draw_check(UNUSED struct app *app, const cJSON *check)
{
    const cJSON *resolve = dsh_json_get(check, "remedy");
    GtkWidget *box = stack_new(6);

    if (dsh_json_get(check, "conflict"))
        add_conflict(box, dsh_json_get(check, "conflict"));
    else
        box_add(box, notice_new(json_text(check, "outcome"),
                                dsh_json_bool(check, "isRefused", false) ? "error" : "info"));
    if (resolve)
        box_add(box, button_new(json_text(resolve, "label"), "", deed_of(resolve)));
    return box;
}

static GtkWidget *load_check(struct app *app, const cJSON *step)
{
    cJSON *args = json_copy(dsh_json_get(step, "args"));

    return loaded_new(app, (dsh_order){json_text(step, "command"), .args = args}, draw_check);
}

static GtkWidget *draw_details(UNUSED struct app *app, const cJSON *details)
{
    return markdown_new(details->valuestring);
}

static void add_fold(struct app *app, GtkWidget *card, const cJSON *worktree, const char *label,
                     drawer *draw, const cJSON *value)
{
    g_autofree char *key = g_strjoin(" ", json_text(worktree, "checkout_id"), label, NULL);

    box_add(card, fold_new(app, (struct fold){key, label, line_new(label, ""), .draw = draw,
                                              .value = value}));
}

static void add_review(struct app *app, GtkWidget *card, const cJSON *worktree)
{
    const cJSON *review = dsh_json_get(worktree, "review");

    box_add(card, prose_new(json_text(review, "summary"), "paragraph"));
    box_add(card, line_new(json_text(worktree, "figures"), "dim small"));
    DSH_JSON_EACH(test, dsh_json_get(review, "tests")) {
        GtkWidget *row = box_add(card, row_new(8));

        box_add(row, line_new(json_text(test, "command"), "code"));
        box_add(row, word_new(json_text(test, "status"), "dim small"));
    }
    if (*json_text(review, "details"))
        add_fold(app, card, worktree, "Details", draw_details, dsh_json_get(review, "details"));
}

/* The engine lists the likeliest steps first. Those get buttons, and the rest go into a menu. */
static void add_steps(struct app *app, GtkWidget *card, const cJSON *worktree, cJSON *menu)
{
    GtkWidget *buttons = flow_new();
    bool is_reviewed = cJSON_IsObject(dsh_json_get(worktree, "review"));
    int shown = 0;

    DSH_JSON_EACH(step, dsh_json_get(worktree, "steps")) {
        const char *label = json_text(step, "label");
        const char *style = is_reviewed && !shown ? "suggested-action" : "";

        if (json_is(step, "shows", "changes"))
            add_fold(app, card, worktree, label, load_files, step);
        else if (json_is(step, "shows", "check"))
            add_fold(app, card, worktree, label, load_check, step);
        else if (shown++ < STEP_BUTTONS)
            flow_add(buttons, button_new(label, style, deed_of(step)));
        else
            cJSON_AddItemToArray(menu, deed_of(step));
    }
    box_add(card, buttons);
}

static GtkWidget *card_new(struct app *app, const cJSON *worktree)
{
    g_autofree char *title = g_strdup_printf("Worktree %.8s", json_text(worktree, "checkout_id"));
    GtkWidget *card = styled(stack_new(6), "card worktree"), *head = box_add(card, row_new(8));

    box_add(head, expanded(line_new(title, "title")));
    box_add(head, word_new(json_text(worktree, "state"), "chip accent"));
    if (cJSON_IsObject(dsh_json_get(worktree, "review")))
        add_review(app, card, worktree);
    if (cJSON_IsObject(dsh_json_get(worktree, "conflict")))
        add_conflict(card, dsh_json_get(worktree, "conflict"));
    cJSON *menu = json_new("[{'label':'Open its session','open':%s}]",
                           json_text(worktree, "target_session_id"));

    add_steps(app, card, worktree, menu);
    box_add(head, menu_new("Worktree menu", NULL, menu));
    return named(card, title);
}

GtkWidget *worktrees_new(struct app *app, const cJSON *worktrees)
{
    GtkWidget *section = section_new("Worktrees");

    gtk_box_set_spacing(GTK_BOX(section), 6);
    DSH_JSON_EACH(worktree, worktrees)
        box_add(section, card_new(app, worktree));
    gtk_widget_set_halign(
        box_add(section,
                button_new("New isolated session", "",
                           json_new("{'command':'worktree create','opens':'target_session_id'}"))),
        GTK_ALIGN_START);
    return section;
}
