/* Runs the hooks of one occasion, and reads their exit codes and decisions. */
#include "hooks.h"
#include <dshlib/process.h>
#include <dshlib/space.h>

enum {
    BLOCKING_EXIT = 2,
    MAX_OUTPUT_BYTES = 1 << 20,
    MAX_TEXT_BYTES = 10000,
};

/* One hook on one occasion. */
struct run {
    const struct hooks *hooks;
    const struct occasion *occasion;
    const struct hook *hook;
    struct answer *answer;
};

void answer_clear(struct answer *answer)
{
    dsh_buf_free(&answer->reason);
    dsh_buf_free(&answer->context);
}

static const char *root_of(const struct occasion *occasion)
{
    dsh_session *session = occasion->session;

    return occasion->root ?: session ? session->root(session) : "/";
}

/* A session that began in the project is still the project's once it has moved to a worktree. */
static bool is_in_project(const char *project, const struct occasion *occasion)
{
    dsh_session *session = occasion->session;
    g_autofree char *began =
        session ? dsh_json_unquote(dsh_json_member(session->owner(session)->header, "cwd")) : NULL;

    return dsh_path_within(root_of(occasion), project) ||
           (began && dsh_path_within(began, project));
}

static bool matches(const struct hooks *hooks, const struct hook *hook,
                    const struct occasion *occasion)
{
    if (!dsh_same(hook->event, occasion->event) ||
        (hooks->project && !is_in_project(hooks->project, occasion)))
        return false;
    if (!hook->matcher || !occasion->names)
        return true;
    for (const char *const *name = occasion->names; *name; name++)
        if (g_regex_match(hook->matcher, *name, 0, NULL))
            return true;
    return false;
}

bool hooks_want(const struct hooks *hooks, const struct occasion *occasion)
{
    for (guint i = 0; i < hooks->all->len; i++)
        if (matches(hooks, &g_array_index(hooks->all, struct hook, i), occasion))
            return true;
    return false;
}

/* Text is filtered before it is cut, so that no part of a secret is left unrecognised. */
static void add_text(const struct run *run, dsh_buf *to, dsh_str said)
{
    dsh_error why;
    DSH_BUF(text);

    dsh_buf_add(&text, dsh_text_trim(said));
    if (!text.len)
        return;
    dsh_buf_puts(to, to->len ? "\n" : "");
    if (dsh_make_showable(run->hooks->ctx, &text, &why) < 0) {
        dsh_buf_printf(to, "[a hook's output is withheld: %s]", why.message);
        return;
    }
    dsh_buf_add(to, dsh_text_head(text.str, MAX_TEXT_BYTES));
    dsh_buf_puts(to, text.len > MAX_TEXT_BYTES ? "\n[the rest of the hook's output is cut]" : "");
}

static void decide(const struct run *run, dsh_verdict verdict, dsh_str reason)
{
    struct answer *answer = run->answer;

    if (verdict < answer->verdict)
        return;
    if (verdict > answer->verdict)
        dsh_buf_set_len(&answer->reason, 0);
    answer->verdict = verdict;
    add_text(run, &answer->reason,
             dsh_text_trim(reason).len ? reason : dsh_str_of("it gave no reason"));
}

static void tell_user(const struct run *run, dsh_str said)
{
    DSH_BUF(text);

    add_text(run, &text, said);
    if (text.len && run->occasion->session)
        dsh_session_notice(run->occasion->session, "warning", "%s", text.ptr);
    else if (text.len)
        dsh_ctx_notice(run->hooks->ctx, "%s", text.ptr);
}

/* A guard that did not work has allowed nothing. Any other hook's failure stops nothing. */
static void fail(const struct run *run, const char *how, dsh_str errors)
{
    DSH_BUF(text);

    dsh_buf_printf(&text, "the %s hook `%s` %s%s", run->hook->event, run->hook->command, how,
                   errors.len ? ": " : "");
    dsh_buf_add(&text, errors);
    if (run->occasion->tool_input)
        decide(run, DSH_DENY, text.str);
    else
        tell_user(run, text.str);
}

/* A call is frozen, and must not run as it was if a hook meant to make it safe. */
static void refuse_rewrite(const struct run *run, const cJSON *updated)
{
    const cJSON *input = run->occasion->tool_input;
    DSH_BUF(text);

    DSH_JSON_EACH(member, input ? updated : NULL) {
        if (member->string && cJSON_Compare(member, dsh_json_get(input, member->string), true))
            continue;
        dsh_json_print(&text, updated);
        dsh_buf_puts(&text, " is the input that it wants; make the call again with that");
        decide(run, DSH_DENY, text.str);
        return;
    }
}

/* "allow" is heard and changes nothing, as a hook never widens access. */
static void take_decision(const struct run *run, const cJSON *from, const char *key,
                          const char *reason_key)
{
    const cJSON *given = dsh_json_get(from, key);
    g_autofree char *word = g_ascii_strdown(dsh_json_string(from, key, ""), -1);
    dsh_str reason = dsh_str_of(dsh_json_string(from, reason_key, ""));

    if (dsh_list_has(DSH_LIST("deny", "block"), word))
        decide(run, DSH_DENY, reason);
    else if (dsh_same(word, "ask"))
        decide(run, DSH_ASK_PERSON, reason);
    else if (given && !cJSON_IsNull(given) && !dsh_list_has(DSH_LIST("allow", "approve"), word))
        fail(run, "gave a decision that is not allow, ask, deny or block", dsh_str_of(""));
}

static void take_json(const struct run *run, const cJSON *said)
{
    const cJSON *specific = dsh_json_get(said, "hookSpecificOutput") ?: said;

    take_decision(run, said, "decision", "reason");
    take_decision(run, specific, "permissionDecision", "permissionDecisionReason");
    refuse_rewrite(run, dsh_json_get(specific, "updatedInput"));
    add_text(run, &run->answer->context,
             dsh_str_of(dsh_json_string(specific, "additionalContext", "")));
    tell_user(run, dsh_str_of(dsh_json_string(said, "systemMessage", "")));
    if (!dsh_json_bool(said, "continue", true)) {
        run->answer->halts = true;
        decide(run, DSH_DENY, dsh_str_of(dsh_json_string(said, "stopReason", "")));
    }
}

static void take_output(const struct run *run, dsh_str output)
{
    dsh_str text = dsh_text_trim(output);
    bool is_object = text.len && *text.ptr == '{';
    g_autoptr(cJSON) said = is_object ? dsh_json_parse_prose(text, NULL) : NULL;

    if (said)
        take_json(run, said);
    else if (dsh_list_has(DSH_LIST("SessionStart", "UserPromptSubmit"), run->hook->event))
        add_text(run, &run->answer->context, text);
    else if (is_object || g_strstr_len(text.ptr, (gssize)text.len, "\"permissionDecision\""))
        fail(run, "printed something other than one JSON object", dsh_str_of(""));
}

static char *describe_failure(const struct hook *hook, const dsh_exit *exit)
{
    if (exit->timed_out)
        return g_strdup_printf("did not finish within %ld ms", hook->timeout_ms);
    if (exit->truncated)
        return g_strdup("printed more than 1 MiB");
    if (exit->signal)
        return g_strdup_printf("was ended by signal %d", exit->signal);
    return exit->code ? g_strdup_printf("exited with code %d", exit->code) : NULL;
}

static void run_one(const struct run *run, dsh_str input)
{
    dsh_ctx *ctx = run->hooks->ctx;
    const dsh_process_v1 *process = ctx->service(ctx, DSH_PROCESS_V1);
    const char *root = root_of(run->occasion);
    g_autofree char *project =
        g_strconcat("CLAUDE_PROJECT_DIR=", run->hooks->project ?: root, NULL);
    const dsh_process_spec spec = {.argv = DSH_LIST("/bin/bash", "-c", run->hook->command),
                                   .env = DSH_LIST(project),
                                   .cwd = root,
                                   .flags = DSH_PROCESS_INHERIT_ENV,
                                   .timeout_ms = run->hook->timeout_ms};
    dsh_error why;
    DSH_OUTPUT(output, MAX_OUTPUT_BYTES);

    if (process->run(process, &spec, input, run->occasion->cancel, &output, &why) < 0) {
        fail(run, "did not run to its end", dsh_str_of(why.message));
        return;
    }
    g_autofree char *failure = describe_failure(run->hook, &output.exit);

    if (output.exit.code == BLOCKING_EXIT)
        decide(run, DSH_DENY, output.err.str);
    else if (failure)
        fail(run, failure, output.err.str);
    else
        take_output(run, output.out.str);
}

void hooks_run(const struct hooks *hooks, const struct occasion *occasion, struct answer *answer,
               const char *format, ...)
{
    const dsh_session *session = occasion->session;
    va_list args;
    DSH_BUF(own);
    DSH_BUF(input);

    if (!hooks_want(hooks, occasion))
        return;
    va_start(args, format);
    dsh_jsonv(&own, format, args);
    va_end(args);
    dsh_jsonf(&input, "{'session_id':%s,'transcript_path':%s,'cwd':%s,'hook_event_name':%s",
              session ? session->id : "", session ? session->path : "", root_of(occasion),
              occasion->event);
    dsh_buf_printf(&input, ",%s\n", own.ptr + 1);
    for (guint i = 0; i < hooks->all->len; i++) {
        const struct run run = {hooks, occasion, &g_array_index(hooks->all, struct hook, i),
                                answer};

        if (matches(hooks, run.hook, occasion))
            run_one(&run, input.str);
    }
}
