/* Reading instruction files, with the files that they name, within one limit on size. */
#include "instructions.h"

enum {
    /* The filters see this much, so that a secret which the limit cuts in two is still found. */
    MAX_READ_BYTES = 2 << 20,
    MAX_IMPORT_DEPTH = 5,
    MAX_IMPORTS = 100,
};

/* Where they differ, the later one holds. */
static const char *const file_names[] = {
    "AGENTS.md", "AGENTS.MD", "Agents.md", "agents.md",         "CLAUDE.md",
    "CLAUDE.MD", "Claude.md", "claude.md", ".claude/CLAUDE.md", "CLAUDE.local.md"};

struct gathering {
    const struct instructions *instructions;
    dsh_session *session;
    GPtrArray *bodies;
    GSList *sections; /* outermost first */
    size_t room;
    int imports;
    dsh_buf *faults;
};

static struct gathering gathering_begin(const struct instructions *instructions,
                                        dsh_session *session, dsh_buf *faults)
{
    return (struct gathering){instructions, session, g_ptr_array_new_with_free_func(g_free),
                              .room = instructions->max_bytes, .faults = faults};
}

static void gathering_end(struct gathering *gathering, dsh_buf *text)
{
    for (GSList *section = gathering->sections; section; section = section->next)
        dsh_buf_printf(text, "\n\n%s", (char *)section->data);
    g_slist_free_full(gathering->sections, g_free);
    g_ptr_array_unref(gathering->bodies);
}

/* Asks the pipeline, so that policy and the user's rules hold as for the model's own reads. */
static int check_readable(const struct gathering *gathering, const char *path, dsh_error *err)
{
    dsh_ctx *ctx = gathering->instructions->ctx;
    DSH_ACQUIRE(dsh_tools_v1, tools, ctx, DSH_TOOLS_V1);
    const dsh_tool_batch who = {
        .session = gathering->session, .caller = "reference", .cancel = ctx->stopping};

    return tools ? dsh_tools_check_path(tools, &who, "read_file", path, err)
                 : dsh_fail(err, DSH_E_DENIED, "tools may not read it");
}

/* `as_tool` gives it just the reach of read_file. */
static int read_file(const struct gathering *gathering, dsh_agent_file file, bool as_tool,
                     dsh_buf *body, dsh_error *err)
{
    const struct instructions *instructions = gathering->instructions;

    if (as_tool && check_readable(gathering, file.path, err) < 0)
        return -1;
    if (dsh_agent_file_read(as_tool ? instructions->reachable : instructions->spaces,
                            gathering->session, file, MAX_READ_BYTES, body, err) < 0 &&
        !dsh_error_is(err, "too_large"))
        return -1;
    return dsh_filter_text(instructions->ctx, DSH_TEXT_MESSAGE, body, err);
}

/* Adds a file's section, and returns the paths that it names, or NULL if it adds nothing. */
static GPtrArray *add_section(struct gathering *gathering, dsh_agent_file file, bool as_tool)
{
    const char *path = file.path;
    DSH_BUF(body);
    dsh_error err;

    if (read_file(gathering, file, as_tool, &body, &err) < 0) {
        dsh_buf_printf(gathering->faults, "%s is left out: %s\n", path, err.message);
        return NULL;
    }
    g_autofree char *text = g_strstrip(g_strdup(body.ptr));

    /* CLAUDE.md is often a link to AGENTS.md, or a copy of it. This also ends a circle. */
    if (!*text || g_ptr_array_find_with_equal_func(gathering->bodies, text, g_str_equal, NULL))
        return NULL;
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
    return mentions_find(kept);
}

/* The file that a mention names, to be freed; NULL if it is only a word, as @types/node is. */
static char *find_import(struct gathering *gathering, const char *from, const char *mention,
                         int depth)
{
    g_autofree char *folder = g_path_get_dirname(from);
    g_autofree char *path = dsh_path_expand(mention, folder);

    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        if (g_str_has_suffix(mention, ".md"))
            dsh_buf_printf(gathering->faults, "%s names @%s, which is no file\n", from, mention);
        return NULL;
    }
    if (depth < MAX_IMPORT_DEPTH && gathering->imports++ < MAX_IMPORTS)
        return g_steal_pointer(&path);
    dsh_buf_printf(gathering->faults,
                   "%s is left out: @ brings at most %d files, and goes %d files deep\n", path,
                   MAX_IMPORTS, MAX_IMPORT_DEPTH);
    return NULL;
}

static void gather_file(struct gathering *gathering, dsh_agent_file file, bool as_tool, int depth)
{
    g_autoptr(GPtrArray) mentions = add_section(gathering, file, as_tool);
    const char *root = gathering->session->root(gathering->session);

    for (guint i = mentions ? mentions->len : 0; i-- > 0;) {
        g_autofree char *path = find_import(gathering, file.path, mentions->pdata[i], depth);

        if (path)
            gather_file(gathering, (dsh_agent_file){path, root}, true, depth + 1);
    }
}

static void gather_folder(struct gathering *gathering, dsh_agent_file folder, bool as_tool)
{
    for (size_t i = G_N_ELEMENTS(file_names); i-- > 0;) {
        g_autofree char *path = g_build_filename(folder.path, file_names[i], NULL);

        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            gather_file(gathering, (dsh_agent_file){path, folder.confine}, as_tool, 0);
    }
}

/* From the inside out, so that the limit cuts the most general file first. */
void gather_general(const struct instructions *instructions, dsh_session *session, dsh_buf *text,
                    dsh_buf *faults)
{
    struct gathering gathering = gathering_begin(instructions, session, faults);
    g_autofree char *folder = g_strdup(session->root(session));
    g_autofree char *top = dsh_git_top(folder) ?: g_strdup(folder);

    gather_folder(&gathering, (dsh_agent_file){folder, top}, false);
    while (!dsh_same(folder, top)) {
        g_autofree char *below = folder;

        folder = g_path_get_dirname(below);
        gather_folder(&gathering, (dsh_agent_file){folder, top}, false);
    }
    gather_folder(&gathering, (dsh_agent_file){instructions->ctx->home, NULL}, false);
    g_autofree char *personal = g_build_filename(g_get_home_dir(), ".claude/CLAUDE.md", NULL);

    if (g_file_test(personal, G_FILE_TEST_IS_REGULAR))
        gather_file(&gathering, (dsh_agent_file){personal, NULL}, false, 0);
    gathering_end(&gathering, text);
}

void gather_subfolder(const struct instructions *instructions, dsh_session *session,
                      const char *folder, dsh_buf *text, dsh_buf *faults)
{
    struct gathering gathering = gathering_begin(instructions, session, faults);

    gather_folder(&gathering, (dsh_agent_file){folder, session->root(session)}, true);
    gathering_end(&gathering, text);
}

void gather_report(const struct instructions *instructions, dsh_session *session, dsh_str faults)
{
    for (dsh_str line; session->owner(session) == session && dsh_text_next_line(&faults, &line);)
        dsh_ctx_notice(instructions->ctx, "%.*s", DSH_STR_ARG(line));
}
