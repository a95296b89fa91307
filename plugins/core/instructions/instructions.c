/* Tells the model what AGENTS.md and CLAUDE.md say: the home's, then those from the git root down
 * to the session's root. */
#include "instructions.h"
#include <dsh/prompt.h>
#include <dsh/reach.h>

/* The files are read once a turn. */
struct cached {
    int64_t turn_seq; /* offset, so that it is never 0 */
    dsh_buf text;
    dsh_buf faults; /* a line each, as the user was last told them */
};

/* The user hears of a fault once in a session. */
static void refresh(const struct instructions *instructions, dsh_session *session,
                    struct cached *cached)
{
    DSH_BUF(files);
    DSH_BUF(faults);

    gather_general(instructions, session, &files, &faults);
    dsh_buf_set_len(&cached->text, 0);
    if (files.len)
        dsh_buf_printf(&cached->text,
                       "Follow these instructions. Where they differ, the later one holds.%s",
                       files.ptr);
    if (dsh_str_equal(faults.str, cached->faults.str))
        return;
    gather_report(instructions, session, faults.str);
    dsh_buf_set_len(&cached->faults, 0);
    dsh_buf_add(&cached->faults, faults.str);
}

static void write_instructions(void *data, dsh_session *session, dsh_buf *text)
{
    const struct instructions *instructions = data;
    int64_t turn_seq = session->latest(session, DSH_EVENT_TURN_START, NULL) + 2;
    DSH_PROJECT(struct cached, cached, instructions->cached, session, NULL);

    if (cached->turn_seq != turn_seq) {
        cached->turn_seq = turn_seq;
        refresh(instructions, session, cached);
    }
    dsh_buf_add(text, cached->text.str);
}

static void cached_clear(void *state)
{
    struct cached *cached = state;

    dsh_buf_free(&cached->text);
    dsh_buf_free(&cached->faults);
}

static int instructions_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_projection_type cached = {.size = sizeof(struct cached),
                                               .clear = cached_clear};
    static const dsh_prompt_part_v1 context = {write_instructions};
    struct instructions *instructions = dsh_ctx_alloc(ctx, sizeof *instructions);

    *instructions = (struct instructions){
        .ctx = ctx,
        .spaces = ctx->service(ctx, DSH_SPACES_V1),
        .reachable = dsh_ctx_reachable(ctx),
        .max_bytes = (size_t)dsh_json_int(dsh_ctx_config(ctx), "max_bytes", 0),
        .cached = dsh_projection_new(ctx, &cached),
    };
    subfolders_listen(instructions);
    return ctx->add_hook(ctx, DSH_PROMPT_CONTEXT_V1, "instructions", &context, instructions, err);
}

static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "max_bytes": {"type": "integer", "minimum": 1, "maximum": 1048576, "default": 65536,
        "description": "How much of all the files together the model gets"}}});

DSH_PLUGIN(.id = "instructions", .summary = "Gives the model AGENTS.md and CLAUDE.md",
           .needs = DSH_LIST(DSH_SPACES_V1), .uses = DSH_LIST(DSH_REACH_V1, DSH_TOOLS_V1),
           .config_schema = config_schema, .start = instructions_start);
