#include "shell.h"

const char outcome_schema[] = DSH_JSON({"type": "object", "properties": {
    "output": {"type": "string", "description": "stdout and stderr, as they came"},
    "truncated": {"type": "boolean"},
    "spill_path": {"type": "string", "description": "A file with more of the output"},
    "exit_code": {"type": ["integer", "null"]},
    "signal": {"type": ["integer", "null"]},
    "timed_out": {"type": "boolean"},
    "survivors": {"type": "boolean", "description": "It left processes, which were stopped"},
    "sandboxed": {"type": "boolean"},
    "blocked": {"type": "boolean", "description": "The output reads like a refusal by the sandbox"},
    "notes": {"type": "array", "items": {"type": "string"},
        "description": "What the sandbox refused, disarmed or kept to itself"},
    "job_id": {"type": "string"},
    "status": {"enum": ["running", "ended", "killed"]}}});

/* The kernel tells only the program, so its words are the only sign. They decide nothing. */
static bool reads_as_blocked(dsh_str output)
{
    static const char *const signs[] = {"read-only file system",
                                        "permission denied",
                                        "operation not permitted",
                                        "network is unreachable",
                                        "resource busy",
                                        "could not resolve",
                                        "name resolution",
                                        "connection refused",
                                        "failed to connect",
                                        "eai_again",
                                        "erofs",
                                        "eacces",
                                        "econnrefused",
                                        "enotfound"};
    dsh_str end = dsh_text_tail(output, CAPTURE_MARGIN_BYTES);
    g_autofree char *lower = g_ascii_strdown(end.ptr, (gssize)end.len);

    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (strstr(lower, signs[i]))
            return true;
    return false;
}

void outcome_write(const dsh_exit *exit, struct witness *witness, dsh_str output, dsh_buf *json)
{
    if (exit->signal)
        dsh_jsonf(json, "'exit_code':null,'signal':%d", exit->signal);
    else
        dsh_jsonf(json, "'exit_code':%d,'signal':null", exit->code);
    dsh_jsonf(json, "'timed_out':%i,'survivors':%i,'sandboxed':%i,'blocked':%i", exit->timed_out,
              exit->survivors, witness->sandboxed,
              witness->sandboxed && (reads_as_blocked(output) || witness_saw_refusal(witness)));
}

void outcome_describe(const cJSON *value, dsh_buf *text)
{
    int signal = (int)dsh_json_int(value, "signal", 0);

    if (!dsh_json_get(value, "exit_code"))
        dsh_buf_puts(text, "is running");
    else if (dsh_json_bool(value, "timed_out", false))
        dsh_buf_puts(text, "was stopped at its time limit");
    else if (signal)
        dsh_buf_printf(text, "was ended by signal %d (%s)", signal, g_strsignal(signal));
    else
        dsh_buf_printf(text, "exited with code %ld", dsh_json_int(value, "exit_code", 0));
}

bool outcome_is_failure(const cJSON *value)
{
    return dsh_json_int(value, "exit_code", 0) || dsh_json_int(value, "signal", 0) ||
           dsh_json_bool(value, "timed_out", false);
}

/* A hidden path reads as one that does not exist. */
static bool misses_outer_path(const char *output)
{
    const char *sign = strcasestr(output, "no such file or directory");
    const char *line = sign ? memrchr(output, '\n', (size_t)(sign - output)) ?: output : NULL;
    g_autofree char *text = sign ? g_strndup(line, (size_t)(strchrnul(sign, '\n') - line)) : NULL;

    return text && (strstr(text, " /") || strstr(text, "'/") || strstr(text, "../"));
}

/* No grant opens a submodule's git directory. */
static bool is_about_submodule(const char *output)
{
    return strcasestr(output, "read-only file system") &&
           (strstr(output, ".git/modules/") || strstr(output, "submodule path"));
}

void outcome_render(dsh_str value, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(value);
    const char *output = dsh_json_string(tree, "output", "");
    const char *job = dsh_json_string(tree, "job_id", NULL);
    const char *spill = dsh_json_string(tree, "spill_path", NULL);

    dsh_buf_printf(text, "%s%s", output, *output && !g_str_has_suffix(output, "\n") ? "\n" : "");
    if (job || !*output || dsh_json_int(tree, "exit_code", -1) ||
        dsh_json_bool(tree, "timed_out", false)) {
        dsh_buf_printf(text, "[%s ", job ?: "The command");
        outcome_describe(tree, text);
        dsh_buf_puts(text, ".]\n");
    }
    if (spill)
        dsh_buf_printf(text, "[read_file can page through the output in %s]\n", spill);
    else if (dsh_json_bool(tree, "truncated", false))
        dsh_buf_puts(text, "[The output was cut at its limit.]\n");
    if (dsh_json_bool(tree, "survivors", false))
        dsh_buf_puts(text, "[It left processes running, which were stopped. To keep one, run it "
                           "with bash's background option, without &.]\n");
    DSH_JSON_EACH(note, dsh_json_get(tree, "notes"))
        dsh_buf_printf(text, "[%s]\n", note->valuestring);
    if (dsh_json_bool(tree, "blocked", false) && is_about_submodule(output))
        dsh_buf_puts(text, "[The sandbox keeps the git directories of submodules read-only. To "
                           "update, add or commit in a submodule, repeat that git command alone "
                           "with escalate.]\n");
    else if (dsh_json_bool(tree, "blocked", false) && !dsh_json_get(tree, "notes"))
        dsh_buf_puts(text,
                     "[The sandbox may have blocked this. To ask the user for just what is "
                     "needed, repeat the command with allow_read or allow_write for a path, or "
                     "allow_hosts for a host, or for localhost:PORT if the server is the "
                     "user's. Use escalate only for what those cannot cover.]\n");
    else if (dsh_json_int(tree, "exit_code", 0) && dsh_json_bool(tree, "sandboxed", false) &&
             misses_outer_path(output))
        dsh_buf_puts(text, "[The sandbox hides most paths outside the working folder. To ask the "
                           "user for one, repeat the command with allow_read.]\n");
}
