/* Any lines, sent to `dshc acp` in this process, which has no tools, no MCP servers and no real
 * model: every answer is JSON, and the last request is still answered. */
#include "fuzz.h"
#include <sys/mman.h>
#include <unistd.h>

#define SESSION "11111111-1111-4111-8111-111111111111"
#define LAST_ID "\"the end of one input\""

static const char layer[] =
    "- include: base/core\n"
    "- {id: reload, disabled: true}\n"
    "- {id: plugin-kit, disabled: true}\n"
    "- {id: ui-run, disabled: true}\n"
    "- {id: admin, disabled: true}\n"
    "- {id: import, disabled: true}\n"
    "- {id: mcp-servers, disabled: true}\n"
    "- insert: [{id: llm, name: llm, config: {model: local}}, {id: local, name: llm-local},"
    " {id: keys, name: credentials}, {id: process, name: process}, {id: git, name: git},"
    " {id: spaces, name: spaces}, {id: shown, name: transcript}, {id: view, name: view},"
    " {id: care, name: session-care}, {id: setups, name: setups}, {id: plan, name: plan-mode},"
    " {id: images, name: attachments}, {id: bench, name: workbench}, {id: editor, name: acp}]\n";

/* Each input begins with one empty session, whose id the seeds know. */
static void reset_sessions(dsh_ctx *ctx)
{
    const dsh_sessions_v1 *sessions = fuzz_service(ctx, DSH_SESSIONS_V1);
    g_autofree char *folder = g_build_filename(fuzz_home(), "sessions", NULL);

    dsh_dir_remove(folder, NULL);
    dsh_session_release(
        sessions->create(sessions, dsh_str_of("{\"cwd\":\"/\",\"id\":\"" SESSION "\"}"), NULL));
}

static void check_answers(int fd)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, false, NULL);
    dsh_str rest = {g_mapped_file_get_contents(file), g_mapped_file_get_length(file)};
    bool has_last = false;
    dsh_error err;

    for (dsh_str line; dsh_text_next_line(&rest, &line);) {
        if (dsh_json_check(line, &err) < 0)
            g_error("%s in %.*s", err.message, DSH_STR_ARG(line));
        has_last |= dsh_str_is(dsh_json_member(line, "id"), LAST_ID);
    }
    g_assert(has_last);
}

void fuzz(dsh_str input)
{
    dsh_ctx *ctx = fuzz_host(layer);
    const dsh_commands_v1 *commands = fuzz_service(ctx, DSH_COMMANDS_V1);
    dsh_invocation call = {dsh_str_of("{}"), .cwd = fuzz_home(), .cancel = ctx->stopping,
                           .in_shell = true};
    DSH_FD(in) = memfd_create("in", 0);
    DSH_FD(out) = memfd_create("out", 0);
    DSH_BUF(lines);
    DSH_BUF(result);

    reset_sessions(ctx);
    dsh_buf_add(&lines, input);
    dsh_buf_puts(&lines, "\n{\"id\":" LAST_ID ",\"method\":\"initialize\"}");
    g_assert(dsh_fd_write(in, lines.str) == 0 && lseek(in, 0, SEEK_SET) == 0);
    g_assert(dup2(in, STDIN_FILENO) >= 0 && dup2(out, STDOUT_FILENO) >= 0);
    g_assert(commands->run(commands, "acp", &call, &result, NULL, NULL) == 0);
    check_answers(out);
}
