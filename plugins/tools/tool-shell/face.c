/* How commands and jobs look to a person. */
#include "shell.h"
#include "split.h"
#include "tail.h"
#include <dsh/view.h>

/* The starts of the lines that `outcome_render` adds for the model alone. */
static const char *const advice[] = {"[The command ", "[job-",         "[read_file can ",
                                     "[It left ",     "[The sandbox ", NULL};

static bool is_advice(dsh_str line)
{
    for (const char *const *start = advice; *start; start++)
        if (dsh_str_is(dsh_text_head(line, strlen(*start)), *start) &&
            line.ptr[line.len - 1] == ']')
            return true;
    return false;
}

static void write_output(dsh_str text, dsh_buf *json)
{
    DSH_BUF(output);

    for (dsh_str line; dsh_text_next_line(&text, &line);)
        if (!is_advice(line))
            tail_add_as_seen(line.len ? line : dsh_str_of("\n"), &output);
    dsh_jsonf(json, "'output':%s", output.ptr);
}

static void describe_outcome(dsh_str args, dsh_str value, dsh_str text, dsh_buf *json)
{
    g_autoptr(cJSON) tree = dsh_json_tree(value);
    const char *job = dsh_json_string(tree, "job_id", NULL);
    bool has_failed = outcome_is_failure(tree);
    DSH_BUF(summary);

    if (!tree)
        return;
    /* The block stays in the transcript after the job has ended. */
    if (job && dsh_json_member(args, "command").len && !dsh_json_get(tree, "exit_code")) {
        dsh_buf_printf(&summary, "Started as %s", job);
    } else if (job || has_failed) {
        dsh_buf_printf(&summary, "%s ", job ?: "It");
        outcome_describe(tree, &summary);
    }
    if (has_failed && dsh_json_bool(tree, "blocked", false))
        dsh_buf_puts(&summary, "; the sandbox may have blocked it");
    if (dsh_json_string(tree, "spill_path", NULL))
        dsh_buf_printf(&summary, "%sThe whole output is in %s", summary.len ? ". " : "",
                       dsh_json_string(tree, "spill_path", ""));
    dsh_jsonf(json, "'summary':%s,'state':%s", summary.len ? summary.ptr : NULL,
              has_failed && !job ? "failed" : "done");
    dsh_json_put(json, "exitCode", dsh_json_get(tree, "exit_code"));
    write_output(text, json);
}

static void describe_bash(dsh_str args, dsh_str value, dsh_str text, dsh_buf *json)
{
    g_autofree char *command = dsh_json_unquote(dsh_json_member(args, "command"));

    dsh_jsonf(json, "'command':%s", command);
    if (dsh_str_is(dsh_json_member(args, "escalate"), "true"))
        dsh_jsonf(json, "'isEscalated':true");
    describe_outcome(args, value, text, json);
}

static void describe_direct(dsh_str args, dsh_str value, dsh_str text, dsh_buf *json)
{
    g_autoptr(cJSON) tree = dsh_json_tree(args);
    g_autofree char *name = g_path_get_basename(dsh_json_string(tree, "binary", ""));
    DSH_BUF(line);
    DSH_BUF(subject);

    split_add_word(&line, name);
    DSH_JSON_EACH(word, dsh_json_get(tree, "args"))
        split_add_word(&line, cJSON_GetStringValue(word) ?: "");
    dsh_text_one_line(line.str, &subject);
    dsh_jsonf(json, "'command':%s,'subject':%s", line.ptr, subject.ptr);
    describe_outcome(args, value, text, json);
}

int faces_add(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool_face_v1 faces[] = {
        {"bash", "execute", "Run", "command", describe_bash},
        {"run_command", "execute", "Run", NULL, describe_direct},
        {"job_output", "execute", "Read job", "job_id", describe_outcome},
        {"job_kill", "execute", "Stop job", "job_id", describe_outcome},
        {"job_list", "other", "List jobs", NULL, NULL},
    };

    return dsh_ctx_add_faces(ctx, faces, G_N_ELEMENTS(faces), err);
}
