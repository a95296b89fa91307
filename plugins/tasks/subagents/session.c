/* A subagent's session: its lineage, what it inherits, and its copy of the parent's history. */
#include "subagents.h"

int64_t session_depth(dsh_session *session)
{
    return dsh_json_count(session->header, "delegationDepth");
}

struct copy {
    dsh_session *to;
    int64_t pending; /* the seq of the reply whose calls are running */
};

/* The copy keeps the parent's bytes, so that the child's first request hits the prefix cache. */
static int copy_message(void *data, const dsh_event *event, dsh_error *err)
{
    struct copy *copy = data;

    if (event->seq == copy->pending)
        copy->to = NULL;
    return copy->to ? copy->to->append_message(copy->to, event->type, event->data, -1, -1, err) : 0;
}

static int copy_history(dsh_session *parent, dsh_session *child, dsh_error *err)
{
    int64_t reply = parent->latest(parent, DSH_EVENT_ASSISTANT_MESSAGE, NULL);
    struct copy copy = {child,
                        reply > parent->latest(parent, DSH_EVENT_STEP_END, NULL) ? reply : -1};

    if (dsh_session_history(parent, copy_message, &copy, err) < 0)
        return -1;
    return dsh_session_log(child, err, DSH_EVENT_SESSION_END_SEED, "{}");
}

/* While it runs, rights come from its owner. The copies bind it if the user opens it by itself. */
static int inherit(dsh_session *parent, dsh_session *child, const char *title, dsh_error *err)
{
    if (child->latest(child, DSH_EVENT_SESSION_TITLE, NULL) >= 0)
        return 0;
    for (const char *const *type = DSH_LIST(DSH_EVENT_MODEL_SELECTED, DSH_EVENT_SETUP_SELECTED,
                                            DSH_EVENT_PERMISSION_PRESET);
         *type; type++) {
        DSH_BUF(data);

        if (parent->latest(parent, *type, &data) >= 0 &&
            child->append(child, *type, data.str, err) < 0)
            return -1;
    }
    return dsh_session_log(child, err, DSH_EVENT_SESSION_TITLE, "{'title':%s,'automatic':true}",
                           title);
}

static dsh_session *open_or_create(const dsh_sessions_v1 *sessions, dsh_session *parent,
                                   const char *id, dsh_error *err)
{
    DSH_BUF(options);

    if (id)
        return sessions->open(sessions, id, true, err);
    dsh_jsonf(&options, "{'cwd':%s,'parentSession':%s,'origin':'subagent','delegationDepth':%ld}",
              parent->root(parent), parent->id, session_depth(parent) + 1);
    return sessions->create(sessions, options.str, err);
}

dsh_session *child_session_open(const struct subagents *subagents, dsh_session *parent,
                                const cJSON *request, dsh_error *err)
{
    dsh_ctx *ctx = subagents->ctx;
    const char *id = dsh_json_string(request, "sessionId", NULL);
    g_autoptr(dsh_session) child =
        open_or_create(ctx->service(ctx, DSH_SESSIONS_V1), parent, id, err);

    if (!child)
        return NULL;
    if (session_depth(child) != session_depth(parent) + 1) {
        dsh_error_set(err, "invalid_value", "session %.8s is no subagent of this one", child->id);
        return NULL;
    }
    child->set_owner(child, parent);
    if (inherit(parent, child, dsh_json_string(request, "description", ""), err) < 0 ||
        (!id && dsh_json_bool(request, "fork", false) && copy_history(parent, child, err) < 0))
        return NULL;
    return g_steal_pointer(&child);
}
