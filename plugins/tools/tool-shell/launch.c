#include "shell.h"

static bool has_full_access(const struct shell *shell, const dsh_call *call)
{
    return dsh_same(shell->permissions->preset(shell->permissions, call->session, call->root),
                    DSH_PRESET_FULL_ACCESS);
}

int launch_prepare(const struct shell *shell, dsh_call *call, bool escalate, dsh_error *err)
{
    DSH_BUF(note);

    if (has_full_access(shell, call))
        return 0;
    if (escalate) {
        call->annotate(call, "escalated", dsh_str_of("true"));
        call->decide(call, DSH_ASK_PERSON, "sandbox:escalate",
                     "it would run outside the sandbox, with the network and all of your files");
        return 0;
    }
    const char *strength = shell->sandbox->strength(shell->sandbox, call->session, call->root, err);

    if (!strength && dsh_error_is(err, DSH_E_DENIED))
        call->decide(call, DSH_DENY, "sandbox:cannot-enforce", err->message);
    if (!strength)
        return -1;
    dsh_jsonf(&note, "%s", strength);
    call->annotate(call, "sandbox", note.str);
    return 0;
}

dsh_child *launch_start(const struct shell *shell, dsh_call *call, dsh_process_spec spec,
                        bool *sandboxed, dsh_error *err)
{
    g_autoptr(cJSON) report = dsh_call_report(call);
    const cJSON *notes = dsh_json_get(report, "notes");

    /* The preset may have changed during an approval, which must not widen what was approved. */
    *sandboxed = dsh_json_get(notes, "sandbox") ||
                 (!dsh_json_get(notes, "escalated") && !has_full_access(shell, call));
    spec.cwd = call->root;
    spec.flags |= DSH_PROCESS_STDOUT | DSH_PROCESS_MERGE;
    if (*sandboxed)
        return shell->sandbox->start(shell->sandbox, call->session, call->root, &spec, err);
    return shell->process->start(shell->process, &spec, err);
}

struct reader {
    struct capture capture;
    size_t room;
};

static bool read_output(void *data, G_GNUC_UNUSED int stream, dsh_str bytes)
{
    struct reader *reader = data;

    capture_add(&reader->capture, bytes);
    reader->room -= MIN(bytes.len, reader->room);
    return reader->room > 0;
}

int launch_run(const struct shell *shell, dsh_call *call, dsh_process_spec spec, size_t max_bytes,
               dsh_buf *value, dsh_error *err)
{
    /* Reading goes past the limit, so that a secret across it is filtered whole. */
    struct reader reader = {.room = max_bytes ? max_bytes + CAPTURE_MARGIN_BYTES : SIZE_MAX};
    bool sandboxed;
    dsh_exit exit;
    DSH_BUF(text);
    g_autoptr(dsh_child) child = launch_start(shell, call, spec, &sandboxed, err);
    bool failed =
        !child ||
        child->finish(child, dsh_str_of(""), read_output, &reader, call->cancel, &exit, err) < 0 ||
        capture_take(&reader.capture, shell->ctx, true, &text, err) < 0;

    capture_clear(&reader.capture);
    if (failed)
        return -1;
    size_t sure = text.len - (exit.truncated ? MIN(text.len, CAPTURE_MARGIN_BYTES) : 0);
    dsh_str kept = dsh_text_head(text.str, max_bytes ? MIN(max_bytes, sure) : sure);

    dsh_jsonf(value, "{");
    capture_write(shell->ctx, call->session, kept, exit.truncated || kept.len < text.len, value);
    outcome_write(&exit, sandboxed, kept, value);
    dsh_jsonf(value, "}");
    return 0;
}
