/* The cap that a session shares with its subagents. At the cap it pauses and asks. */
#include "budget.h"

enum {
    POLL_MS = 50
};

/* 0 is no limit. `times` is how often the user has granted it. */
struct cap {
    int64_t tokens;
    double cost;
    int64_t times;
};

static double number_or_zero(const cJSON *object, const char *key)
{
    const cJSON *member = dsh_json_get(object, key);

    return cJSON_IsNumber(member) ? member->valuedouble : 0;
}

/* A settings file that cannot be read may hold a cap, so nothing runs then. */
static int cap_read(const struct budget *budget, dsh_session *session, struct cap *cap,
                    dsh_error *err)
{
    g_autoptr(cJSON) chosen = dsh_session_setting(session, DSH_EVENT_BUDGET_SET);
    DSH_LOCK(&budget->settings->lock);
    const cJSON *config = dsh_settings_get(budget->settings, err);

    *cap = (struct cap){
        dsh_json_int(chosen ?: config, chosen ? "maxTokens" : "max_tokens", 0),
        number_or_zero(chosen ?: config, chosen ? "maxCost" : "max_cost"),
        dsh_json_int(chosen, "times", 1),
    };
    return config ? 0 : -1;
}

static int cap_save(dsh_session *session, const struct cap *cap, dsh_error *err)
{
    return dsh_session_log(session->owner(session), err, DSH_EVENT_BUDGET_SET,
                           "{'maxTokens':%ld,'maxCost':%g,'times':%ld}", cap->tokens, cap->cost,
                           cap->times);
}

static void describe(const struct budget *budget, const struct cap *cap,
                     const struct spending *spent, dsh_buf *text)
{
    g_autofree char *cost = money_text(budget, spent->cost);
    g_autofree char *most = money_text(budget, cap->cost * (double)cap->times);

    if (cap->tokens)
        dsh_buf_printf(text, "%ld of %ld tokens", spending_tokens(spent), cap->tokens * cap->times);
    if (cap->cost > 0)
        dsh_buf_printf(text, "%s%s of %s", cap->tokens ? " and " : "", cost, most);
}

/* How many times the cap has been used. A request without usage counts as one of the
 * present size. */
static double share_used(const struct cap *cap, const struct spending *spent, int64_t size)
{
    double tokens = (double)(spending_tokens(spent) + spent->unmetered * size);

    return MAX(cap->tokens ? tokens / (double)cap->tokens : 0,
               cap->cost > 0 ? spent->cost / cap->cost : 0);
}

static int check_priced(const struct budget *budget, const dsh_turn *turn,
                        const struct spending *spent, dsh_error *err)
{
    g_autoptr(cJSON) price = price_find(budget, turn->model->provider, turn->model->id);

    if (*spent->unpriced || !price)
        return dsh_fail(err, DSH_E_CONFIG,
                        "the budget caps cost, but the model '%s' has no price; add it under "
                        "`prices` in budget.json, or cap tokens",
                        *spent->unpriced ? spent->unpriced : turn->model->id);
    if (spent->unmetered && spent->unmetered == spent->requests)
        return dsh_fail(err, DSH_E_CONFIG,
                        "the budget caps cost, but the provider reports no usage; cap tokens");
    return 0;
}

/* Returns 1 if the cap is reached, after raising `cap->times` to what would go on. */
static int is_spent(const struct budget *budget, const dsh_turn *turn, struct cap *cap,
                    dsh_buf *text, dsh_error *err)
{
    struct spending spent;

    if (cap_read(budget, turn->session, cap, err) < 0)
        return -1;
    if (!cap->tokens && cap->cost <= 0)
        return 0;
    if (spending_read(budget, turn->session, &spent, err) < 0 ||
        (cap->cost > 0 && check_priced(budget, turn, &spent, err) < 0))
        return -1;
    double used = share_used(cap, &spent, turn->tokens);

    if (used < (double)cap->times)
        return 0;
    dsh_buf_puts(text, "The budget is spent: ");
    describe(budget, cap, &spent, text);
    cap->times = (int64_t)MIN(used, 1e9) + 1;
    return 1;
}

static int stop(const char *text, dsh_error *err)
{
    return dsh_fail(err, "budget_spent", "%s. Raise it with `budget` or --budget to go on.", text);
}

static int ask_for_more(const struct budget *budget, const dsh_turn *turn, const struct cap *cap,
                        const char *spent, dsh_error *err)
{
    g_autofree char *text = g_strconcat(spent, ". Allow as much again?", NULL);
    const dsh_question question = {"Budget", text, .yes = "Go on", .no = "Stop"};
    DSH_BUF(said);
    int allowed = dsh_ask_user(budget->ctx, turn->session, &question, turn->cancel, &said, err);

    if (allowed < 0 && !dsh_error_is(err, DSH_E_UNATTENDED))
        return -1;
    return allowed > 0 ? cap_save(turn->session, cap, err) : stop(spent, err);
}

/* Subagents reach the cap together. One of them asks, and its answer holds for the owner's turn. */
struct gate {
    bool asking;
    int64_t refused_in; /* that turn's first seq, plus 2 so that it is never 0 */
};

const dsh_projection_type gate_type = {.size = sizeof(struct gate)};

enum role {
    ROLE_ASK,
    ROLE_WAIT,
    ROLE_STOP,
};

static int64_t owner_turn(dsh_session *session)
{
    return session->owner(session)->latest(session->owner(session), DSH_EVENT_TURN_START, NULL) + 2;
}

static enum role gate_enter(const struct budget *budget, dsh_session *session)
{
    DSH_PROJECT(struct gate, gate, budget->gates, session->owner(session), NULL);

    if (gate->refused_in == owner_turn(session))
        return ROLE_STOP;
    if (gate->asking)
        return ROLE_WAIT;
    gate->asking = true;
    return ROLE_ASK;
}

static void gate_leave(const struct budget *budget, dsh_session *session, bool refused)
{
    DSH_PROJECT(struct gate, gate, budget->gates, session->owner(session), NULL);

    *gate = (struct gate){.refused_in = refused ? owner_turn(session) : 0};
}

static int ask_unless_raised(const struct budget *budget, const dsh_turn *turn, dsh_error *err)
{
    struct cap cap;
    DSH_BUF(text);
    int result = is_spent(budget, turn, &cap, &text, err);

    if (result > 0)
        result = ask_for_more(budget, turn, &cap, text.ptr, err);
    gate_leave(budget, turn->session, result < 0 && dsh_error_is(err, "budget_spent"));
    return result;
}

static int before_request(void *data, const dsh_turn *turn, dsh_error *err)
{
    for (;;) {
        struct cap cap;
        DSH_BUF(text);
        int spent = is_spent(data, turn, &cap, &text, err);

        if (spent <= 0)
            return spent;
        enum role role = gate_enter(data, turn->session);

        if (role != ROLE_WAIT)
            return role == ROLE_ASK ? ask_unless_raised(data, turn, err) : stop(text.ptr, err);
        if (dsh_wait_fd(-1, 0, POLL_MS, turn->cancel, err) < 0)
            return -1;
    }
}

const dsh_agent_hooks_v1 cap_hooks = {.before_request = before_request};

/* "500k" and "2m" are tokens, "$5" and "5usd" are money, and "off" is neither. */
static int cap_parse(const struct budget *budget, const char *typed, struct cap *cap,
                     dsh_error *err)
{
    g_autofree char *text = g_ascii_strdown(typed, -1);
    const char *digits = text + strcspn(text, G_CSET_DIGITS ".-");
    char *unit;
    double amount = g_ascii_strtod(digits, &unit);

    g_strstrip(unit);
    double scale = dsh_same(unit, "k") ? 1e3 : dsh_same(unit, "m") ? 1e6 : 1;
    bool is_money = dsh_list_has(DSH_LIST("usd", "cny", "eur"), unit) || (digits > text && !*unit);

    *cap = (struct cap){.times = 1};
    if (dsh_same(text, "off"))
        return 0;
    if (is_money && amount > 0 && !strchr(text, '$') && !strstr(text, "usd") &&
        prices_are_dollars(budget))
        return dsh_fail(
            err, DSH_E_USAGE,
            "prices are in US dollars, so give the budget as in 5usd; or set `currency` "
            "and your own `prices` in budget.json");
    if (is_money && amount > 0 && amount < 1e9)
        cap->cost = amount;
    else if (digits == text && (scale > 1 || !*unit) && amount * scale >= 1 &&
             amount * scale < 1e13)
        cap->tokens = (int64_t)(amount * scale);
    else
        return dsh_fail(err, DSH_E_USAGE,
                        "'%s' is no budget; give tokens (500k, 2m), money (5usd, '$5'), or off",
                        typed);
    return 0;
}

static int budget_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autofree char *typed = dsh_json_unquote(dsh_json_member(call->args, "cap"));
    struct spending spent;
    struct cap cap;
    DSH_BUF(text);

    if (typed && (cap_parse(data, typed, &cap, err) < 0 || cap_save(call->session, &cap, err) < 0))
        return -1;
    if (cap_read(data, call->session, &cap, err) < 0 ||
        spending_read(data, call->session, &spent, err) < 0)
        return -1;
    describe(data, &cap, &spent, &text);
    dsh_jsonf(result, "{'maxTokens':%ld,'maxCost':%g", cap.tokens * cap.times,
              cap.cost * (double)cap.times);
    if (!text.len)
        return dsh_result_end(result, "This session has no budget.");
    return dsh_result_end(result, "This session has used %s.", text.ptr);
}

static const char args_schema[] = DSH_JSON({"properties": {
    "cap": {"type": "string", "maxLength": 40,
        "description": "Tokens (500k, 2m), money (5usd, $5), or off"}}});

const dsh_command_v1 budget_command = {
    .name = "budget",
    .summary = "Show or set what a session and its subagents may use",
    .args_schema = args_schema,
    .positional = DSH_LIST("cap..."),
    .flags = DSH_COMMAND_NEEDS_SESSION,
    .run = budget_run,
};
