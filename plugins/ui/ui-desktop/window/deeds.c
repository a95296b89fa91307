/* Carries out what a control, or the result of a submitted line, asks for. See parts.h. */
#include "panes.h"

/* A deed whose command is running. */
struct doing {
    cJSON *deed;
    GWeakRef form;
};

static void doing_free(void *data)
{
    struct doing *doing = data;

    cJSON_Delete(doing->deed);
    g_weak_ref_clear(&doing->form);
    g_free(doing);
}

void deed_open(struct app *app, const char *id)
{
    dsh_error err;

    if (!dsh_same(id, dsh_desk_id(&app->desk)) && dsh_desk_enter(&app->desk, id, true, &err) < 0)
        tell_error(app, err.message);
}

/* A message may name shell commands for the next step. An `outcome` is the same without them. */
static void report(struct app *app, const cJSON *deed, const dsh_outcome *outcome)
{
    g_autofree char *own =
        g_strjoin(" ", json_text(deed, "says"), json_text(outcome->result, "path"), NULL);

    tell(app, dsh_json_get(deed, "says")
                  ? own
                  : dsh_json_string(outcome->result, "outcome", outcome->text));
}

static void take_outcome(struct app *app, const dsh_outcome *outcome, void *data)
{
    struct doing *doing = data;
    g_autoptr(GtkWindow) form = g_weak_ref_get(&doing->form);
    const char *id = dsh_json_string(outcome->result, json_text(doing->deed, "opens"), NULL);

    g_queue_remove(&app->doing, doing->deed);
    sources_touch_all(app);
    if (outcome->error) {
        if (form)
            form_report(form, outcome->error);
        else
            tell_error(app, outcome->error);
        return;
    }
    if (form)
        gtk_window_destroy(form);
    if (id && outcome->has_stayed)
        deed_open(app, id);
    report(app, doing->deed, outcome);
    deed_do(app, dsh_json_get(doing->deed, "then"));
}

static void run_command(struct app *app, const cJSON *deed, GtkWindow *form)
{
    struct doing *doing = g_new(struct doing, 1);
    dsh_scope scope = json_is(deed, "scope", "write")  ? DSH_TO_WRITE
                      : json_is(deed, "scope", "read") ? DSH_TO_READ
                                                       : DSH_AS_USER;

    doing->deed = json_copy(deed);
    g_queue_push_tail(&app->doing, doing->deed);
    g_weak_ref_init(&doing->form, form);
    dsh_desk_call(&app->desk,
                  (dsh_order){json_text(deed, "command"), json_copy(dsh_json_get(deed, "args")),
                              scope, take_outcome, doing, .release = doing_free});
}

/* Text of several lines may be a table, so it keeps its columns. */
static void show_result(struct app *app, const cJSON *deed)
{
    const char *text = json_text(deed, "text");
    const cJSON *diff = dsh_json_get(deed, "diff");
    dsh_str trimmed = dsh_text_trim(dsh_str_of(text));

    if (!cJSON_GetArraySize(diff) && !memchr(trimmed.ptr, '\n', trimmed.len)) {
        tell(app, text);
        return;
    }
    GtkWidget *content = stack_new(12);

    if (trimmed.len)
        box_add(content, code_new(text, ""));
    if (cJSON_GetArraySize(diff))
        box_add(content, diff_new(diff, true));
    dialog_show(app, json_text(deed, "title"), content);
}

cJSON *deed_for_key(const char *name)
{
    return json_new("{'command':'workbench key','args':{'name':%s},'form':{'title':%s,"
                    "'fields':[{'name':'value','label':'The key','kind':'secret'}]}}",
                    name, name);
}

cJSON *deed_to_add_space(void)
{
    return json_new("{'command':'space add','form':{'title':'Add a space','label':'Add','fields':["
                    "{'name':'path','label':'Folder','hint':'Its path'},"
                    "{'name':'name','label':'Name','hint':'That of the folder'}]}}");
}

static void ask_for_key(struct app *app, const char *name)
{
    g_autoptr(cJSON) deed = deed_for_key(name);

    form_open(app, deed, run_command);
}

static void copy_text(struct app *app, const char *text)
{
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(app->window)), text);
    tell(app, "Copied");
}

static void do_now(struct app *app, const cJSON *deed)
{
    if (dsh_json_get(deed, "open"))
        deed_open(app, json_text(deed, "open"));
    if (dsh_json_get(deed, "new"))
        dsh_desk_leave(&app->desk, dsh_json_string(deed, "new", NULL), true);
    if (dsh_json_get(deed, "compose")) {
        draft_restore(draft_current(app), json_text(deed, "compose"));
        gtk_widget_grab_focus(app->composer);
    }
    if (g_str_has_prefix(json_text(deed, "url"), "http"))
        gtk_show_uri(app->window, json_text(deed, "url"), GDK_CURRENT_TIME);
    if (dsh_json_get(deed, "copy"))
        copy_text(app, json_text(deed, "copy"));
    if (dsh_json_get(deed, "action"))
        g_action_group_activate_action(G_ACTION_GROUP(app->actions), json_text(deed, "action"),
                                       NULL);
    if (dsh_json_get(deed, "pick"))
        picker_open(app, dsh_json_get(deed, "pick"));
    if (dsh_json_get(deed, "secret"))
        ask_for_key(app, json_text(dsh_json_get(deed, "secret"), "name"));
    show_result(app, deed);
}

static void ask_to_confirm(struct app *app, const cJSON *confirm, const cJSON *args)
{
    g_autoptr(cJSON) deed = json_new("{'line':%s}", json_text(confirm, "line"));

    /* What the dock asks is whether to allow the program, which can then run. */
    if (dsh_json_bool(args, "dock", false))
        json_set(deed, "then", json_new("{'line':%s,'dock':true}", json_text(args, "text")));
    dialog_confirm(app, json_set(deed, "confirm", json_copy(confirm)));
}

static void follow(struct app *app, const dsh_outcome *outcome, const cJSON *args)
{
    g_autoptr(cJSON) deed = json_copy(outcome->result);
    const char *id = dsh_json_string(deed, "open", NULL);
    dsh_error err;

    sources_touch_all(app);
    if (outcome->error) {
        tell_error(app, outcome->error);
        return;
    }
    if (!outcome->has_stayed) {
        tell(app, json_text(deed, "text"));
        return;
    }
    if (id && !app->desk.session && dsh_desk_enter(&app->desk, id, false, &err) < 0)
        tell_error(app, err.message);
    do_now(app, json_set(deed, "title", cJSON_CreateString(json_text(args, "text"))));
    if (dsh_json_get(deed, "confirm"))
        ask_to_confirm(app, dsh_json_get(deed, "confirm"), args);
}

struct submission {
    cJSON *args, *then;
    settler *settle;
    void *data;
};

static void submission_free(void *data)
{
    struct submission *submission = data;

    cJSON_Delete(submission->args);
    cJSON_Delete(submission->then);
    g_free(submission);
}

static void take_submitted(struct app *app, const dsh_outcome *outcome, void *data)
{
    const struct submission *submission = data;

    source_set(app, SOURCE_BUSY, cJSON_CreateBool(app->desk.ordered.length > 1));
    if (submission->settle)
        submission->settle(app, outcome, submission->args, submission->data);
    follow(app, outcome, submission->args);
    if (!outcome->error && outcome->has_stayed)
        deed_do(app, submission->then);
}

static void submit(struct app *app, struct submission submission)
{
    source_set(app, SOURCE_BUSY, cJSON_CreateTrue());
    dsh_desk_call(&app->desk,
                  (dsh_order){"workbench submit", json_copy(submission.args), DSH_IN_ORDER,
                              take_submitted, g_memdup2(&submission, sizeof submission),
                              .release = submission_free});
}

void deed_submit(struct app *app, cJSON *args, settler *settle, void *data)
{
    submit(app, (struct submission){args, .settle = settle, .data = data});
}

static void submit_line(struct app *app, const cJSON *deed)
{
    cJSON *args = json_new("{'text':%s,'dock':%i}", json_text(deed, "line"),
                           dsh_json_bool(deed, "dock", false));

    submit(app, (struct submission){args, .then = json_copy(dsh_json_get(deed, "then"))});
}

static int compare_deeds(const void *one, const void *other)
{
    return !cJSON_Compare(one, other, true);
}

void deed_do(struct app *app, const cJSON *deed)
{
    /* The second half of a double click. */
    if (g_queue_find_custom(&app->doing, deed, compare_deeds))
        return;
    if (dsh_json_get(deed, "confirm"))
        dialog_confirm(app, deed);
    else if (dsh_json_get(deed, "form"))
        form_open(app, deed, run_command);
    else if (dsh_json_get(deed, "command"))
        run_command(app, deed, NULL);
    else if (dsh_json_get(deed, "line"))
        submit_line(app, deed);
    else
        do_now(app, deed);
}
