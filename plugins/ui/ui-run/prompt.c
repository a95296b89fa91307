/* Approvals and questions on the controlling terminal. */
#include "ui.h"
#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

void prompt_begin(struct ui *ui, bool yes, bool stdin_is_data)
{
    ui->yes = yes;
    ui->can_prompt = isatty(STDERR_FILENO) && (stdin_is_data || isatty(STDIN_FILENO));
    ui->active = true;
}

/* Fails at the end of the input too. What was typed before the prompt is no answer to it. */
static int read_line(int terminal, const char *label, dsh_cancel *cancel, dsh_buf *line)
{
    enum {
        LINE_BYTES = 4096
    };

    tcflush(terminal, TCIFLUSH);
    dsh_print_inert(stderr, "%s ", label);
    dsh_buf_set_len(line, 0);
    ssize_t count = dsh_wait_fd(terminal, POLLIN, -1, cancel, NULL) < 0
                        ? -1
                        : read(terminal, dsh_buf_reserve(line, LINE_BYTES), LINE_BYTES);

    if (count <= 0) {
        fputc('\n', stderr);
        return -1;
    }
    dsh_buf_set_len(line, (size_t)count);
    dsh_buf_set_len(line, strlen(g_strstrip(line->ptr)));
    return 0;
}

/* The rest of a line that was being typed as the ask appeared must not answer it. */
static void let_typing_end(dsh_cancel *cancel)
{
    dsh_wait_fd(-1, 0, DSH_ASK_GRACE_MS, cancel, NULL);
}

/* Each line is marked off, so that text from a model cannot pass for part of the prompt. */
static void show_quoted(dsh_str text, bool is_diff)
{
    for (dsh_str line; dsh_text_next_line(&text, &line);) {
        const char *style = NULL;

        if (is_diff && line.len)
            style = *line.ptr == '+' ? "32" : (*line.ptr == '-' ? "31" : NULL);
        progress_print(style, "  │ %.*s", DSH_STR_ARG(line));
    }
}

static void show_approval(const cJSON *request)
{
    const cJSON *preview = dsh_json_get(request, "preview");
    const char *reason = dsh_json_string(request, "reason", "");
    DSH_BUF(args);

    progress_print("1", "Allow %s?%s%s", dsh_json_string(request, "toolName", ""),
                   *reason ? " Asked because " : "", reason);
    dsh_json_pretty(&args, dsh_str_of(dsh_json_string(request, "arguments", "{}")));
    show_quoted(dsh_str_of(dsh_json_string(preview, "text", args.ptr)),
                dsh_same(dsh_json_string(preview, "kind", NULL), "diff"));
}

static char key_of(const char *choice)
{
    if (dsh_same(choice, "once"))
        return 'y';
    if (dsh_same(choice, "auto"))
        return 'f'; /* from now on */
    return (char)(dsh_same(choice, "deny") ? 'n' : *choice);
}

static int ask_approval(int terminal, const cJSON *request, dsh_cancel *cancel, dsh_buf *answer)
{
    const cJSON *choices = dsh_json_get(request, "choices");
    DSH_BUF(line);

    show_approval(request);
    DSH_JSON_EACH(choice, choices)
        progress_print(NULL, "  %c  %s%s", key_of(dsh_json_string(choice, "id", "?")),
                       dsh_json_string(choice, "label", ""),
                       choice->next ? "" : " (add a reason after the n, if you like)");
    let_typing_end(cancel);
    while (read_line(terminal, ">", cancel, &line) == 0) {
        size_t length = strcspn(line.ptr, " ,:");
        const char *reason = line.ptr + length + strspn(line.ptr + length, " ,:");
        g_autofree char *word = g_ascii_strdown(line.ptr, (gssize)length);

        DSH_JSON_EACH(choice, choices) {
            const char *id = dsh_json_string(choice, "id", "?");
            bool abbreviated = length == 1 || dsh_list_has(DSH_LIST("yes", "no"), word);

            if ((abbreviated ? *word == key_of(id) : dsh_same(word, id)) &&
                (!*reason || dsh_same(id, "deny"))) {
                dsh_jsonf(answer, "{'choice':%s,'by':'person','reason':%s}", id, reason);
                return 0;
            }
        }
    }
    return -1;
}

/* Numbers pick options; anything else is the user's own answer. */
static void write_answer(const cJSON *question, const char *line, dsh_buf *answer)
{
    const cJSON *options = dsh_json_get(question, "options");
    g_auto(GStrv) words = g_strsplit_set(line, ", ", -1);
    DSH_BUF(selected);
    int count = 0;

    for (char **word = words; *word && count >= 0; word++) {
        guint64 number;

        if (!**word)
            continue;
        if (!options || !options->child ||
            !g_ascii_string_to_unsigned(*word, 10, 1, cJSON_GetArraySize(options), &number, NULL)) {
            count = -1;
            break;
        }
        dsh_jsonf(&selected, "%s",
                  dsh_json_string(cJSON_GetArrayItem(options, (int)number - 1), "label", ""));
        count++;
    }
    dsh_jsonf(answer, "{'id':%s", dsh_json_string(question, "id", ""));
    if (count == 1 || (count > 1 && dsh_json_bool(question, "multiSelect", false)))
        dsh_jsonf(answer, "'selected':[%p]}", &selected.str);
    else
        dsh_jsonf(answer, "'selected':[],'custom':%s}", line);
}

static int ask_questions(int terminal, const cJSON *request, dsh_cancel *cancel, dsh_buf *answer)
{
    dsh_jsonf(answer, "{'answers':[");
    DSH_JSON_EACH(question, dsh_json_get(request, "questions")) {
        DSH_BUF(line);
        int number = 0;

        progress_print("1", "%s", dsh_json_string(question, "question", ""));
        show_quoted(dsh_str_of(dsh_json_string(question, "detail", "")), false);
        DSH_JSON_EACH(option, dsh_json_get(question, "options"))
            progress_print(NULL, "  %d  %s  %s", ++number, dsh_json_string(option, "label", ""),
                           dsh_json_string(option, "description", ""));
        let_typing_end(cancel);
        while (!line.len)
            if (read_line(terminal, number ? "A number, or your own answer >" : ">", cancel,
                          &line) < 0)
                return -1;
        write_answer(question, line.ptr, answer);
    }
    dsh_jsonf(answer, "]}");
    return 0;
}

static int ask_person(struct ui *ui, bool is_approval, const cJSON *ask, dsh_cancel *cancel,
                      dsh_buf *answer)
{
    const cJSON *request = dsh_json_get(ask, "request"), *subagent = dsh_json_get(ask, "subagent");
    DSH_LOCK(&ui->prompt_lock);
    DSH_FD(terminal) = ui->can_prompt ? open("/dev/tty", O_RDONLY | O_CLOEXEC) : -1;

    if (terminal < 0 || cancel->fired(cancel))
        return -1;
    if (subagent)
        progress_print("2", "From the subagent '%s':", dsh_json_string(subagent, "title", ""));
    return (is_approval ? ask_approval : ask_questions)(terminal, request, cancel, answer);
}

static bool attend(void *data, dsh_str json, dsh_cancel *cancel)
{
    struct ui *ui = data;
    g_autoptr(cJSON) ask = dsh_json_tree(json);
    const cJSON *request = dsh_json_get(ask, "request");
    bool is_approval = dsh_same(dsh_json_string(ask, "kind", NULL), "approval");
    DSH_BUF(answer);

    if (!ui->active)
        return false;
    if (is_approval && ui->yes && !dsh_json_bool(request, "personOnly", false)) {
        dsh_jsonf(&answer, "{'choice':'once','by':'flag'}");
    } else if (ask_person(ui, is_approval, ask, cancel, &answer) < 0) {
        DSH_LOCK(&ui->prompt_lock);

        if (is_approval)
            wants_add(&ui->wants, request, ui->yes);
        return false;
    }
    return ui->asks->answer(ui->asks, dsh_json_string(ask, "id", ""), answer.str, NULL) == 0;
}

const dsh_attendant_v1 terminal_attendant = {.asked = attend};
