/* Joins the system prompt, and tells the model of changing facts at the end of its history, where
 * they cost the provider's prefix cache nothing. */
#include "checkout.h"
#include <dsh/prompt.h>
#include <dshlib.h>
#include <time.h>

struct prompt {
    dsh_prompt_v1 table;
    dsh_ctx *ctx;
    dsh_projection *told;
};

/* What the history last says of one fact. */
struct fact {
    int64_t seq;
    char *message;
    char *source; /* the text that gave `message`, before the filters, if this process saw it */
};

struct told {
    GHashTable *facts; /* by name */
};

static void fact_free(void *data)
{
    struct fact *fact = data;

    g_free(fact->message);
    g_free(fact->source);
    g_free(fact);
}

static gboolean is_replaced(G_GNUC_UNUSED void *name, void *fact, void *last_seq)
{
    return ((struct fact *)fact)->seq <= *(int64_t *)last_seq;
}

static int told_apply(void *state, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct told *told = state;
    g_autoptr(cJSON) record = dsh_json_tree(event->line);
    const cJSON *message = dsh_json_get(record, "data");
    const char *name = dsh_json_string(dsh_json_get(message, "source"), "context", NULL);
    int64_t replaced = dsh_json_int(dsh_json_get(record, "surfaceOp"), "end", -1);
    DSH_BUF(text);

    if (!told->facts)
        told->facts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, fact_free);
    g_hash_table_foreach_remove(told->facts, is_replaced, &replaced);
    if (!name)
        return 0;
    dsh_message_text(message, &text);
    g_hash_table_insert(
        told->facts, g_strdup(name),
        g_memdup2(&(struct fact){event->seq, g_strdup(text.ptr), NULL}, sizeof(struct fact)));
    return 0;
}

static void told_clear(void *state)
{
    g_clear_pointer(&((struct told *)state)->facts, g_hash_table_unref);
}

static int tell(const struct prompt *prompt, dsh_session *session, const dsh_hook *hook,
                struct fact *fact, dsh_error *err)
{
    char id[DSH_UUID_SIZE];
    DSH_BUF(source);
    DSH_BUF(text);
    DSH_BUF(data);
    dsh_error why;

    ((const dsh_prompt_part_v1 *)hook->table)->write(hook->data, session, &source);
    if (fact ? dsh_same(fact->source, source.ptr) : !source.len)
        return 0;
    dsh_buf_add(&text, source.len ? source.str : dsh_str_of("This no longer applies."));
    bool blocked = dsh_filter_text(prompt->ctx, DSH_TEXT_MESSAGE, &text, &why) < 0;
    g_autofree char *valid = g_utf8_make_valid(blocked ? why.message : text.ptr, -1);
    g_autofree char *message =
        g_strdup_printf("<context name=\"%s\">\n%s\n</context>", hook->key, valid);

    if (fact && dsh_same(fact->message, message)) {
        g_free(fact->source);
        fact->source = g_strdup(source.ptr);
        return 0;
    }
    dsh_uuid(id);
    dsh_jsonf(&data,
              "{'id':%s,'role':'user','content':[{'type':'text','text':%s}],"
              "'source':{'kind':'plugin','plugin':%s,'context':%s}}",
              id, message, hook->row, hook->key);
    return session->append_message(session, DSH_EVENT_USER_MESSAGE, data.str, -1, -1, err);
}

static int prompt_update_context(const dsh_prompt_v1 *self, dsh_session *session, dsh_error *err)
{
    const struct prompt *prompt = (const struct prompt *)self;
    g_autoptr(dsh_hooks) parts = prompt->ctx->hooks(prompt->ctx, DSH_PROMPT_CONTEXT_V1, NULL);
    DSH_PROJECT(struct told, told, prompt->told, session, err);

    if (!told)
        return -1;
    DSH_EACH_HOOK(hook, parts) {
        struct fact *fact = told->facts ? g_hash_table_lookup(told->facts, hook->key) : NULL;

        if (tell(prompt, session, hook, fact, err) < 0)
            return -1;
    }
    return 0;
}

static int prompt_system(const dsh_prompt_v1 *self, dsh_session *session, dsh_buf *text,
                         dsh_error *err)
{
    dsh_ctx *ctx = ((const struct prompt *)self)->ctx;
    g_autoptr(dsh_hooks) parts = ctx->hooks(ctx, DSH_PROMPT_SECTION_V1, NULL);

    DSH_EACH_HOOK(hook, parts) {
        DSH_BUF(section);

        ((const dsh_prompt_part_v1 *)hook->table)->write(hook->data, session, &section);
        if (dsh_filter_text(ctx, DSH_TEXT_MESSAGE, &section, err) < 0)
            return dsh_fail_prefix(err, "the system prompt's section from row '%s': ", hook->row);
        if (text->len && section.len)
            dsh_buf_puts(text, "\n\n");
        dsh_buf_add(text, section.str);
    }
    return 0;
}

static void write_environment(G_GNUC_UNUSED void *data, dsh_session *session, dsh_buf *text)
{
    time_t now = time(NULL);
    struct tm today;

    localtime_r(&now, &today);
    dsh_buf_printf(text, "The working folder is %s, on Linux. Today is %d-%02d-%02d.",
                   session->root(session), today.tm_year + 1900, today.tm_mon + 1, today.tm_mday);
}

static int prompt_start(dsh_ctx *ctx, dsh_error *err)
{
    static const char *const events[] = {DSH_EVENT_USER_MESSAGE, NULL};
    static const dsh_projection_type told = {sizeof(struct told), events, told_apply, told_clear};
    static const dsh_prompt_part_v1 environment = {write_environment}, git = {checkout_describe};
    struct prompt *prompt = dsh_ctx_alloc(ctx, sizeof *prompt);

    *prompt = (struct prompt){
        {prompt_system, prompt_update_context}, ctx, dsh_projection_new(ctx, &told)};
    ctx->provide(ctx, DSH_PROMPT_V1, prompt);
    if (ctx->add_hook(ctx, DSH_PROMPT_CONTEXT_V1, "git", &git, ctx, err) < 0)
        return -1;
    return ctx->add_hook(ctx, DSH_PROMPT_CONTEXT_V1, "environment", &environment, NULL, err);
}

DSH_PLUGIN(.id = "prompt", .summary = "Joins the system prompt, and reports facts that change",
           .provides = DSH_LIST(DSH_PROMPT_V1), .start = prompt_start);
