#include "shell.h"

static bool has_full_access(const struct shell *shell, const dsh_call *call)
{
    return dsh_same(shell->permissions->preset(shell->permissions, call->session, call->root),
                    DSH_PRESET_FULL_ACCESS);
}

static bool has_items(const dsh_call *call, const char *key)
{
    return dsh_json_next(&(dsh_json_walk){.rest = dsh_json_member(call->args, key)});
}

/* A sandbox that lacks dsh.machine/1 takes no grant. */
static int request_grants(const struct shell *shell, dsh_call *call, const char *strength,
                          dsh_error *err)
{
    DSH_ACQUIRE(dsh_grants_v1, grants, shell->ctx, DSH_GRANTS_V1);
    DSH_ACQUIRE(dsh_machine_v1, machine, shell->ctx, DSH_MACHINE_V1);
    bool wants_hosts = has_items(call, DSH_GRANT_HOSTS);

    if (!wants_hosts && !has_items(call, DSH_GRANT_READ) && !has_items(call, DSH_GRANT_WRITE))
        return 0;
    if (!grants || !machine)
        return dsh_fail(err, "grants_unavailable",
                        "nothing can be granted, as this profile lacks the row '%s'; use escalate",
                        grants ? "sandbox" : "grants");
    if (wants_hosts && dsh_same(strength, DSH_SANDBOX_PARTIAL))
        return dsh_fail(err, "grants_unavailable",
                        "the Landlock sandbox has no network to grant; use escalate");
    if (grants->request(grants, call, call->args, err) < 0)
        return -1;
    if (wants_hosts)
        call->annotate(call, NOTE_IN_SCOPE, dsh_str_of("true"));
    return 0;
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
    return request_grants(shell, call, strength, err);
}

/* The sandbox does this for its own commands. */
static void mask_env_files(const struct shell *shell, const char *root)
{
    DSH_ACQUIRE(dsh_reach_v1, reach, shell->ctx, DSH_REACH_V1);

    if (reach)
        reach->survey(reach, root, NULL, NULL);
}

dsh_child *launch_start(const struct shell *shell, dsh_call *call, dsh_process_spec spec,
                        struct witness *witness, dsh_error *err)
{
    DSH_ACQUIRE(dsh_machine_v1, machine, shell->ctx, DSH_MACHINE_V1);
    DSH_BUF(report);

    call->report(call, &report);
    dsh_str notes = dsh_json_member(report.str, "notes");

    /* The preset may have changed during an approval, which must not widen what was approved. */
    witness->sandboxed =
        dsh_json_member(notes, "sandbox").len ||
        (!dsh_json_member(notes, "escalated").len && !has_full_access(shell, call));
    spec.cwd = call->root;
    spec.flags |= DSH_PROCESS_STDOUT | DSH_PROCESS_MERGE;
    if (witness->sandboxed && machine)
        return machine->start(machine, call->session, call->root, dsh_json_member(notes, "grants"),
                              &witness->watcher, &spec, err);
    dsh_child *child = witness->sandboxed ? shell->sandbox->start(shell->sandbox, call->session,
                                                                  call->root, &spec, err)
                                          : shell->process->start(shell->process, &spec, err);

    if (child)
        mask_env_files(shell, call->root);
    return child;
}

struct reader {
    struct capture capture;
    size_t room;
    struct tail *tail;
};

static bool read_output(void *data, G_GNUC_UNUSED int stream, dsh_str bytes)
{
    struct reader *reader = data;

    capture_add(&reader->capture, bytes);
    tail_add(reader->tail, bytes);
    reader->room -= MIN(bytes.len, reader->room);
    return reader->room > 0;
}

static int run_witnessed(const struct shell *shell, dsh_call *call, dsh_process_spec spec,
                         size_t max_bytes, struct witness *witness, dsh_buf *value, dsh_error *err)
{
    /* Reading goes past the limit, so that a secret across it is filtered whole. */
    struct reader reader = {.room = max_bytes ? max_bytes + CAPTURE_MARGIN_BYTES : SIZE_MAX,
                            .tail = tail_new(shell->ctx)};
    dsh_exit exit;
    DSH_BUF(text);
    g_autoptr(dsh_child) child = launch_start(shell, call, spec, witness, err);

    tail_show_live(reader.tail, call);
    int finished =
        child ? child->finish(child, dsh_str_of(""), read_output, &reader, call->cancel, &exit, err)
              : -1;
    /* A stop may have cut a secret in two, so then the last half line is left out. */
    bool failed =
        !child || capture_take(&reader.capture, shell->ctx, finished == 0, &text, err) < 0;

    tail_free(reader.tail);
    capture_clear(&reader.capture);
    witness_claim(witness, call);
    if (failed || (finished < 0 && !text.len))
        return -1;
    size_t sure = text.len - (exit.truncated ? MIN(text.len, CAPTURE_MARGIN_BYTES) : 0);
    dsh_str kept = dsh_text_head(text.str, max_bytes ? MIN(max_bytes, sure) : sure);

    dsh_jsonf(value, "{");
    capture_write(shell->ctx, call->session, kept, exit.truncated || kept.len < text.len, value);
    outcome_write(&exit, witness, kept, value);
    witness_write(witness, value);
    dsh_jsonf(value, "}");
    return finished;
}

int launch_run(const struct shell *shell, dsh_call *call, dsh_process_spec spec, size_t max_bytes,
               dsh_buf *value, dsh_error *err)
{
    struct witness *witness = witness_new(shell->ctx, call);
    int result = run_witnessed(shell, call, spec, max_bytes, witness, value, err);

    witness_free(witness);
    return result;
}
