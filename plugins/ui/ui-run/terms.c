/* --max-steps and --output-schema: what a script asks of the whole run. */
#include "ui.h"

enum {
    MAX_SCHEMA_BYTES = 1 << 20,
    MAX_CORRECTIONS = 2,
};

int terms_read(struct terms *terms, const cJSON *args, dsh_buf *prompt, dsh_error *err)
{
    const char *path = dsh_json_string(args, "output_schema", NULL);
    DSH_BUF(text);

    terms->max_steps = dsh_json_int(args, "max_steps", 0);
    if (!path)
        return 0;
    if (dsh_file_read_text(path, MAX_SCHEMA_BYTES, &text, err) < 0 ||
        !(terms->schema = dsh_schema_parse_composed(text.ptr, err)))
        return dsh_fail(err, DSH_E_USAGE, "--output-schema %s: %s", path, err->message);
    dsh_buf_puts(prompt, "\n\nWhen you are done, make your last reply one JSON value and nothing "
                         "else. It must match this JSON Schema:\n");
    dsh_json_compact(prompt, text.str);
    return 0;
}

/* Models like to put JSON in a code block, after a sentence or two. */
static dsh_str without_fence(dsh_str answer)
{
    const char *open = g_strstr_len(answer.ptr, (gssize)answer.len, "```");
    const char *start = open ? memchr(open, '\n', (size_t)(answer.ptr + answer.len - open)) : NULL;
    const char *close = start ? g_strrstr_len(start, answer.ptr + answer.len - start, "```") : NULL;

    return close && dsh_json_check(answer, NULL) < 0 ? (dsh_str){start, (size_t)(close - start)}
                                                     : answer;
}

int terms_check_answer(const struct terms *terms, dsh_str answer, dsh_buf *json, dsh_error *err)
{
    dsh_str text = dsh_text_trim(without_fence(answer));
    g_autoptr(cJSON) value = dsh_json_parse(text, err);

    if (!value)
        return dsh_fail(err, "invalid_answer", "the answer is not JSON: line %s", err->message);
    if (dsh_schema_check(terms->schema, value, DSH_SCHEMA_COMPOSED, NULL, err) < 0)
        return dsh_fail(err, "invalid_answer", "the answer does not match the schema: %s",
                        err->message);
    dsh_json_compact(json, text);
    return 0;
}

static bool ask_for_correction(void *data, const dsh_turn *turn)
{
    struct ui *ui = data;
    DSH_BUF(answer);
    DSH_BUF(json);
    dsh_error why;

    if (turn->session != ui->session || !ui->terms.schema ||
        ui->terms.corrections == MAX_CORRECTIONS)
        return false;
    g_autoptr(cJSON) reply = dsh_session_latest(turn->session, DSH_EVENT_ASSISTANT_MESSAGE);

    dsh_message_text(dsh_json_get(reply, "message"), &answer);
    if (terms_check_answer(&ui->terms, answer.str, &json, &why) == 0)
        return false;
    ui->terms.corrections++;
    return dsh_agent_tell(ui->ctx, turn->session, DSH_INJECT, NULL,
                          "<context>A program reads your last reply, and %s. Reply again, with "
                          "only the JSON.</context>",
                          why.message) == 0;
}

/* The count below ends the run first. This only lifts the usual limit of a turn. */
static int64_t steps_of_turn(void *data, dsh_session *session)
{
    const struct ui *ui = data;

    return session == ui->session && ui->terms.max_steps ? ui->terms.max_steps + 1 : 0;
}

static int count_step(void *data, const dsh_turn *turn, dsh_error *err)
{
    struct ui *ui = data;
    struct terms *terms = &ui->terms;

    if (turn->session != ui->session || !terms->max_steps)
        return 0;
    int64_t start = turn->session->latest(turn->session, DSH_EVENT_STEP_START, NULL);

    terms->steps += start != terms->step_start;
    terms->step_start = start;
    if (terms->steps > terms->max_steps)
        return dsh_fail(err, "step_limit", "stopped at the limit of --max-steps %ld",
                        terms->max_steps);
    return 0;
}

const dsh_agent_hooks_v1 terms_hooks = {
    .max_steps = steps_of_turn, .before_request = count_step, .stopping = ask_for_correction};
