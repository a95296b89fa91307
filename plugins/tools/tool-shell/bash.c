#include "jobs.h"
#include "split.h"

enum {
    DEFAULT_TIMEOUT_MS = 120000,
    MAX_COMMAND_BYTES = 128 * 1024 - 1, /* the kernel's limit on one argument */
};

/* Nothing may wait for a person, and no file may run before the command that was approved. */
static const char *const environment[] = {"TERM=dumb",
                                          "NO_COLOR=1",
                                          "PAGER=cat",
                                          "GIT_PAGER=cat",
                                          "EDITOR=false",
                                          "VISUAL=false",
                                          "GIT_EDITOR=false",
                                          "GIT_SEQUENCE_EDITOR=false",
                                          "GIT_TERMINAL_PROMPT=0",
                                          "BASH_ENV",
                                          NULL};

static int bash_prepare(void *data, dsh_call *call, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const char *command = dsh_json_string(args, "command", "");
    DSH_BUF(subjects);

    if (strlen(command) > MAX_COMMAND_BYTES)
        return dsh_fail(err, "too_large", "a command must be under 128 KiB; put it in a file");
    split_command(command, &subjects);
    call->annotate(call, "subjects", subjects.str);
    if (dsh_json_bool(args, "background", false) && !call->session)
        return dsh_fail(err, DSH_E_USAGE, "a background job needs a session to belong to");
    return launch_prepare(data, call, dsh_json_bool(args, "escalate", false), err);
}

static int bash_preview(G_GNUC_UNUSED void *data, dsh_call *call, dsh_buf *json,
                        G_GNUC_UNUSED dsh_error *err)
{
    dsh_str command = dsh_json_member(call->args, "command");

    dsh_jsonf(json, "{'kind':'command','text':%p}", &command);
    return 0;
}

static int bash_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    const struct shell *shell = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const char *command = dsh_json_string(args, "command", "");
    bool background = dsh_json_bool(args, "background", false);
    DSH_BUF(bash);

    if (shell->process->find(shell->process, "bash", call->root, &bash, err) < 0)
        return -1;
    const dsh_process_spec spec = {
        .argv = DSH_LIST(bash.ptr, "-c", "--", command, "bash"),
        .env = environment,
        .flags = DSH_PROCESS_INHERIT_ENV,
        .timeout_ms = dsh_json_int(args, "timeout_ms", background ? 0 : DEFAULT_TIMEOUT_MS),
    };

    if (background)
        return jobs_launch(shell, call, command, spec, value, err);
    return launch_run(shell, call, spec, 0, value, err);
}

static const char bash_input[] = DSH_JSON({"type": "object", "required": ["command"], "properties": {
    "command": {"type": "string", "minLength": 1},
    "timeout_ms": {"type": "integer", "minimum": 1, "maximum": 86400000,
        "description": "Default 120000; none in the background."},
    "background": {"type": "boolean",
        "description": "Return a job id at once. You are told when the job ends."},
    "allow_hosts": {"type": "array", "items": {"type": "string"}, "maxItems": 32,
        "description": "Ask the user for hosts that were refused: example.com, or localhost:PORT for a server of theirs."},
    "allow_read": {"type": "array", "items": {"type": "string"}, "maxItems": 32,
        "description": "Ask the user for paths outside the working folder."},
    "allow_write": {"type": "array", "items": {"type": "string"}, "maxItems": 32},
    "escalate": {"type": "boolean",
        "description": "Ask the user to run it outside the sandbox, as a push or a signed commit needs."}}});

const dsh_tool bash_tool = {
    .name = "bash",
    .description =
        "Run a command in a new shell in the working folder, with no input. Unless the "
        "permission says otherwise it is sandboxed: it writes only there and in /tmp, "
        "the home directory is hidden, and only granted hosts can be reached. Git works, "
        "and a session's commands and jobs share their own localhost.",
    .input_schema = bash_input,
    .output_schema = outcome_schema,
    .risk = DSH_RISK_EXECUTE,
    .timeout_ms = -1,
    .prepare = bash_prepare,
    .preview = bash_preview,
    .run = bash_run,
    .render = outcome_render,
};
