/* A connector for the my-plugin service. dshlib/connector.h describes the helpers. */
#include <dshlib.h>

static int lookup(dsh_job *job)
{
    return dsh_job_get(job, DSH_LIST("items", dsh_job_arg(job, "id")), NULL);
}

static int search(dsh_job *job)
{
    const dsh_api_paging paging = {DSH_PAGE_BY_CURSOR, .items = "items", .next = "next_cursor",
                                   .param = "cursor", .limit = dsh_json_int(job->args, "limit", 0)};

    return dsh_job_list(job, DSH_LIST("items"), DSH_LIST("q", dsh_job_option(job, "query")),
                        &paging);
}

static int comment(dsh_job *job)
{
    return dsh_job_send(job, "POST", DSH_LIST("items", dsh_job_arg(job, "id"), "comments"),
                        "{'text':%s}", dsh_job_arg(job, "text"));
}

#define ID DSH_JSON("id": {"type": "string", "minLength": 1, "description": "The item's id"})
#define AN_OBJECT DSH_JSON({"type": "object"})
#define TEXT DSH_JSON("text": {"type": "string", "minLength": 1})
#define QUERY DSH_JSON("query": {"type": "string"})
#define LIMIT DSH_JSON("limit": {"type": "integer", "minimum": 1, "maximum": 500, "default": 20})

/* A tool that changes something takes DSH_RISK_WRITE, and then needs an approval. `touches` names
 * the resource, which policy can refuse and audit records: the connector decides no access. */
static const dsh_connector_tool tools[] = {
    {"my_plugin_lookup", "Get one item from my-plugin by its id.", DSH_ARGS(("id"), ID),
     DSH_RISK_READ, lookup, .touches = "my-plugin:item", .named_by = "id",
     .output_schema = AN_OBJECT},
    {"my_plugin_search", "Find items in my-plugin.", DSH_ARGS((), QUERY "," LIMIT), DSH_RISK_READ,
     search, .touches = "my-plugin:item"},
    {"my_plugin_comment", "Comment on an item in my-plugin.", DSH_ARGS(("id", "text"), ID "," TEXT),
     DSH_RISK_WRITE, comment, .touches = "my-plugin:item", .named_by = "id"},
};

DSH_CONNECTOR("my-plugin", "Finds, reads and comments on items in my-plugin", tools);
