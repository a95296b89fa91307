/* Jira and Confluence, in the cloud or in a data center. The connector decides no authorization: it
 * names what it touches, and asks what is in scope. */
#include "confluence.h"
#include "jira.h"

/* Confluence Cloud lives below /wiki, which the user may or may not have written. */
static const char *site_url(const struct atlassian *atlassian, const char *given, bool wiki,
                            dsh_error *err)
{
    g_autofree char *url = dsh_http_secure_base(atlassian->http, given, err);

    if (!url)
        return NULL;
    return dsh_ctx_printf(atlassian->ctx, "%s%s", url,
                          wiki && !g_str_has_suffix(url, "/wiki") ? "/wiki" : "");
}

static int site_configure(struct atlassian *atlassian, struct site *site, const char *key,
                          dsh_error *err)
{
    const cJSON *config = dsh_json_get(atlassian->config, key);
    const char *base_url = dsh_json_string(config, "base_url", NULL);

    site->cloud = dsh_same(dsh_json_string(config, "deployment", "cloud"), "cloud");
    bool wiki = site->cloud && site == &atlassian->confluence;

    if (atlassian->sample)
        site->base_url = site->browse_url =
            wiki ? "https://" SAMPLE_HOST "/wiki" : "https://" SAMPLE_HOST;
    if (!config)
        return 0;
    if (!(site->base_url = site_url(atlassian, base_url, wiki, err)))
        return dsh_fail_prefix(err, "%s.base_url: ", key);
    if (!(site->browse_url =
              site_url(atlassian, dsh_json_string(config, "browse_url", base_url), wiki, err)))
        return dsh_fail_prefix(err, "%s.browse_url: ", key);
    site->token_ref = dsh_json_string(config, "token_ref", "ATLASSIAN_API_TOKEN");
    if (dsh_same(dsh_json_string(config, "auth", site->cloud ? "basic" : "bearer"), "basic"))
        site->email_ref = dsh_json_string(config, "email_ref", "ATLASSIAN_EMAIL");
    return 0;
}

static int probe(struct op *op, const char *path)
{
    const cJSON *user = site_get(op, path);

    if (user && dsh_same(text_at(user, "type"), "anonymous"))
        return dsh_fail(op->err, "auth", "%s ignored the token", op->site->name);
    if (user)
        dsh_buf_printf(op->value, "%s%s is signed in as %s", op->value->len ? "; " : "",
                       op->site->name, text_at(user, "displayName") ?: "an account without a name");
    return user ? 0 : -1;
}

static int check_run(void *data, dsh_invocation *invocation, dsh_buf *result,
                     G_GNUC_UNUSED dsh_error *err)
{
    const struct atlassian *atlassian = data;
    dsh_call call = {.cancel = invocation->cancel};
    dsh_error why = {0};
    DSH_BUF(message);
    OP(jira, atlassian, &atlassian->jira, &call, .value = &message, .err = &why);
    OP(wiki, atlassian, &atlassian->confluence, &call, .value = &message, .err = &why);

    if (atlassian->sample)
        dsh_jsonf(result, "{'status':'warn','message':'no site is configured, so the tools "
                          "answer with sample data','fix':'set jira or confluence in the row'}");
    else if ((jira.site->base_url && probe(&jira, jira_path(&jira, "/myself")) < 0) ||
             (wiki.site->base_url && probe(&wiki, "/rest/api/user/current") < 0))
        dsh_jsonf(result, "{'status':'error','message':%s,'fix':'check the row and its keys'}",
                  why.message);
    else
        dsh_jsonf(result, "{'status':'ok','message':%s}", message.ptr);
    return 0;
}

static const dsh_command_v1 check_command = {
    .name = "check atlassian",
    .summary = "Signs in to the configured sites",
    .flags = DSH_COMMAND_HIDDEN,
    .run = check_run,
};

static const struct action *const jira_actions[] = {&jira_search,        &jira_issue_get,
                                                    &jira_issue_review,  &jira_project_list,
                                                    &jira_issue_create,  &jira_issue_update,
                                                    &jira_issue_comment, &jira_issue_transition,
                                                    &jira_issue_link,    NULL};
static const struct action *const confluence_actions[] = {
    &confluence_search,    &confluence_page_get, &confluence_page_create,
    &confluence_page_edit, &confluence_comment,  NULL};

static int atlassian_start(dsh_ctx *ctx, dsh_error *err)
{
    struct atlassian *atlassian = dsh_ctx_alloc(ctx, sizeof *atlassian);
    const cJSON *config = dsh_ctx_config(ctx);
    const char *source = dsh_json_string(config, "knowledge_source", "");

    *atlassian = (struct atlassian){
        .ctx = ctx,
        .config = config,
        .http = ctx->service(ctx, DSH_HTTP_V1),
        .credentials = ctx->service(ctx, DSH_CREDENTIALS_V1),
        .jira.name = "Jira",
        .confluence.name = "Confluence",
        .sample = !dsh_json_get(config, "jira") && !dsh_json_get(config, "confluence"),
    };
    if (site_configure(atlassian, &atlassian->jira, "jira", err) < 0 ||
        site_configure(atlassian, &atlassian->confluence, "confluence", err) < 0 ||
        (atlassian->sample && sample_start(ctx, err) < 0) ||
        actions_add(atlassian, &atlassian->jira, jira_actions, err) < 0 ||
        actions_add(atlassian, &atlassian->confluence, confluence_actions, err) < 0 ||
        dsh_ctx_add_commands(ctx, &check_command, 1, atlassian, err) < 0)
        return -1;
    if (!*source || !atlassian->confluence.base_url)
        return 0;
    return ctx->add_hook(ctx, DSH_KNOWLEDGE_SOURCE_V1, source, &confluence_knowledge, atlassian,
                         err);
}

#define SITE_KEYS \
    DSH_JSON("type": "object", "required": ["base_url"], "properties": { \
    "base_url": {"type": "string", "description": "Where the API is, with any path. HTTPS, unless it is on loopback."}, \
    "browse_url": {"type": "string", "description": "The base of links for people, if base_url is a gateway."}, \
    "deployment": {"enum": ["cloud", "data_center"], "description": "Which API it speaks; cloud by default."}, \
    "auth": {"enum": ["basic", "bearer"], "description": "By default basic for cloud and bearer for data_center."}, \
    "token_ref": {"type": "string", "pattern": "^[A-Z_][A-Z0-9_]*$", "description": "The name of the token; ATLASSIAN_API_TOKEN by default."}, \
    "email_ref": {"type": "string", "pattern": "^[A-Z_][A-Z0-9_]*$", "description": "The name of the account's email, for basic; ATLASSIAN_EMAIL by default."}})

// clang-format off
static const char config_schema[] = DSH_ARGS((),
    "\"jira\": {\"description\": \"The Jira site.\", " SITE_KEYS "},"
    "\"confluence\": {\"description\": \"The Confluence site.\", " SITE_KEYS "},"
    DSH_JSON(
    "strict_queries": {"type": "boolean", "default": true, "description": "Refuse JQL and CQL that match by facts of other issues, pages or saved filters."},
    "knowledge_source": {"type": "string", "maxLength": 64, "default": "wiki", "description": "The name of Confluence in knowledge_search. Empty to keep it out."},
    "timeout_ms": {"type": "integer", "minimum": 1, "maximum": 600000, "default": 30000, "description": "The limit on one request."},
    "retries": {"type": "integer", "minimum": 0, "maximum": 10, "default": 3, "description": "How often a request that is safe to repeat is sent again."},
    "max_response_bytes": {"type": "integer", "minimum": 1024, "maximum": 67108864, "default": 8388608, "description": "The limit on one answer, checked while reading."}));
// clang-format on

DSH_PLUGIN(.id = "connector-atlassian", .summary = "Jira and Confluence, Cloud and Data Center",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_HTTP_V1, DSH_CREDENTIALS_V1),
           .config_schema = config_schema, .start = atlassian_start);
