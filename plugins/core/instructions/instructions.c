/* Tells the model what AGENTS.md and CLAUDE.md say: the home's, then those from the git root down
 * to the session's root. */
#include <dsh/prompt.h>
#include <dshlib.h>
#include <dshlib/space.h>

/* The filters see this much, so that a secret which the limit cuts in two is still found. */
enum {
    MAX_READ_BYTES = 2 << 20
};

static const char *const file_names[] = {"AGENTS.md", "Agents.md", "agents.md",
                                         "CLAUDE.md", "Claude.md", "claude.md"};

struct instructions {
    dsh_ctx *ctx;
    const dsh_spaces_v1 *spaces;
    size_t max_bytes;
    dsh_projection *cached;
};

/* The files are read once a turn. */
struct cached {
    int64_t turn_seq; /* offset, so that it is never 0 */
    dsh_buf text;
    dsh_buf faults; /* a line each, as the user was last told them */
};

struct gathering {
    const struct instructions *instructions;
    dsh_session *session;
    GPtrArray *bodies;
    GSList *sections; /* outermost first */
    size_t room;
    dsh_buf *faults;
};

static int read_file(const struct gathering *gathering, const char *confine, const char *path,
                     dsh_buf *body, dsh_error *err)
{
    if (dsh_agent_file_read(gathering->instructions->spaces, gathering->session,
                            (dsh_agent_file){path, confine}, MAX_READ_BYTES, body, err) < 0 &&
        !dsh_error_is(err, "too_large"))
        return -1;
    return dsh_filter_text(gathering->instructions->ctx, DSH_TEXT_MESSAGE, body, err);
}

static void gather_file(struct gathering *gathering, const char *confine, const char *path)
{
    DSH_BUF(body);
    dsh_error err;

    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    if (read_file(gathering, confine, path, &body, &err) < 0) {
        dsh_buf_printf(gathering->faults, "%s is left out: %s\n", path, err.message);
        return;
    }
    g_autofree char *text = g_strstrip(g_strdup(body.ptr));

    /* CLAUDE.md is often a link to AGENTS.md, or a copy of it. */
    if (!*text || g_ptr_array_find_with_equal_func(gathering->bodies, text, g_str_equal, NULL))
        return;
    dsh_str kept = dsh_text_head(dsh_str_of(text), gathering->room);

    if (text[kept.len])
        dsh_buf_printf(gathering->faults,
                       "%s is cut after %zu bytes, as the instruction files together may have %zu; "
                       "shorten them, or raise max_bytes on the row '%s'\n",
                       path, kept.len, gathering->instructions->max_bytes,
                       gathering->instructions->ctx->row);
    g_ptr_array_add(gathering->bodies, g_strdup(text));
    gathering->room -= kept.len;
    gathering->sections =
        g_slist_prepend(gathering->sections,
                        g_strdup_printf("From %s:\n%.*s%s", path, DSH_STR_ARG(kept),
                                        text[kept.len] ? "\n[cut here; the file has more]" : ""));
}

static void gather_folder(struct gathering *gathering, const char *confine, const char *folder)
{
    for (size_t i = G_N_ELEMENTS(file_names); i-- > 0;) {
        g_autofree char *path = g_build_filename(folder, file_names[i], NULL);

        gather_file(gathering, confine, path);
    }
}

/* From the inside out, so that the limit cuts the most general file first. */
static void gather(const struct instructions *instructions, dsh_session *session, dsh_buf *text,
                   dsh_buf *faults)
{
    g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func(g_free);
    struct gathering gathering = {instructions, session, bodies, NULL, instructions->max_bytes,
                                  faults};
    g_autofree char *folder = g_strdup(session->root(session));
    g_autofree char *top = dsh_git_top(folder) ?: g_strdup(folder);

    for (gather_folder(&gathering, top, folder); !dsh_same(folder, top);) {
        g_autofree char *below = folder;

        folder = g_path_get_dirname(below);
        gather_folder(&gathering, top, folder);
    }
    gather_folder(&gathering, NULL, instructions->ctx->home);
    if (gathering.sections)
        dsh_buf_puts(text, "Follow these instructions. Where they differ, the later one holds.");
    for (GSList *section = gathering.sections; section; section = section->next)
        dsh_buf_printf(text, "\n\n%s", (char *)section->data);
    g_slist_free_full(gathering.sections, g_free);
}

/* The user hears of a fault once in a session, and not again for each subagent. */
static void refresh(const struct instructions *instructions, dsh_session *session,
                    struct cached *cached)
{
    DSH_BUF(faults);

    dsh_buf_set_len(&cached->text, 0);
    gather(instructions, session, &cached->text, &faults);
    if (dsh_str_equal(faults.str, cached->faults.str) || session->owner(session) != session)
        return;
    for (dsh_str rest = faults.str, line; dsh_text_next_line(&rest, &line);)
        dsh_ctx_notice(instructions->ctx, "%.*s", DSH_STR_ARG(line));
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

    *instructions = (struct instructions){ctx, ctx->service(ctx, DSH_SPACES_V1),
                                          (size_t)dsh_json_int(dsh_ctx_config(ctx), "max_bytes", 0),
                                          dsh_projection_new(ctx, &cached)};
    return ctx->add_hook(ctx, DSH_PROMPT_CONTEXT_V1, "instructions", &context, instructions, err);
}

static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "max_bytes": {"type": "integer", "minimum": 1, "maximum": 1048576, "default": 65536,
        "description": "How much of all the files together the model gets"}}});

DSH_PLUGIN(.id = "instructions", .summary = "Gives the model AGENTS.md and CLAUDE.md",
           .needs = DSH_LIST(DSH_SPACES_V1), .config_schema = config_schema,
           .start = instructions_start);
