/* The rules as the config sets them. A built-in one runs only where one of its triggers stands. */
#include "scan.h"
#include "key.h"
#include "triggers.h"
#include <stdatomic.h>

enum {
    LEAST_TEXT = 8,
    MAX_NAMED_VALUE = 512,
    DEFAULT_MAX_LENGTH = 256,
};

struct rule {
    struct finding kind;
    const struct detector *detector; /* NULL for an administrator's rule */
    size_t max_length;
    pattern *_Atomic code;
};

struct scanner {
    struct rule *rules;
    size_t rule_count;
    GPtrArray *exceptions; /* patterns */
    struct triggers *triggers;
};

struct scan {
    struct scanner *scanner;
    struct matcher matcher;
    dsh_str text; /* that the built-in rules are reading */
    GArray **findings;
    dsh_error *err;
};

static enum dlp_action action_of(const cJSON *config, const char *id, const cJSON *own)
{
    static const char *const names[] = {"off", "log", "ask", "redact", "block"};
    const char *usual = dsh_json_string(own, "action", dsh_json_string(config, "dlp_action", NULL));
    const char *name = dsh_json_string(dsh_json_get(config, "dlp_actions"), id, usual);

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (dsh_same(names[i], name))
            return (enum dlp_action)i;
    return DLP_REDACT;
}

static int add_own_rules(struct scanner *scanner, const cJSON *config, dsh_error *err)
{
    DSH_JSON_EACH(own, dsh_json_get(config, "dlp_rules")) {
        const char *id = dsh_json_string(own, "id", "");

        if (scanner_find_rule(scanner, dsh_str_of(id), NULL))
            return dsh_fail(err, DSH_E_CONFIG, "dlp_rules: there is already a rule '%s'", id);
        struct rule *rule = &scanner->rules[scanner->rule_count++];

        rule->kind = (struct finding){.rule = id, .action = action_of(config, id, own)};
        rule->max_length = (size_t)dsh_json_int(own, "max_length", DEFAULT_MAX_LENGTH);
        rule->code = pattern_compile(dsh_json_string(own, "pattern", ""), false, err);
        if (!rule->code)
            return dsh_fail_prefix(err, "dlp_rules: '%s': ", id);
    }
    return 0;
}

static int add_exceptions(struct scanner *scanner, const cJSON *config, dsh_error *err)
{
    DSH_JSON_EACH(exception, dsh_json_get(config, "dlp_allow")) {
        g_autofree char *whole = g_strdup_printf("(?:%s)\\z", exception->valuestring);
        pattern *code = pattern_compile(whole, true, err);

        if (!code)
            return dsh_fail_prefix(err, "dlp_allow: item %u: ", scanner->exceptions->len + 1);
        g_ptr_array_add(scanner->exceptions, code);
    }
    return 0;
}

static int check_action_names(const struct scanner *scanner, const cJSON *config, dsh_error *err)
{
    g_autofree const char **ids = g_new(const char *, scanner->rule_count);
    DSH_BUF(hint);

    for (size_t i = 0; i < scanner->rule_count; i++)
        ids[i] = scanner->rules[i].kind.rule;
    DSH_JSON_EACH(entry, dsh_json_get(config, "dlp_actions")) {
        if (scanner_find_rule(scanner, dsh_str_of(entry->string), NULL))
            continue;
        dsh_text_suggest(&hint, entry->string, ids, scanner->rule_count);
        return dsh_fail(err, DSH_E_CONFIG, "dlp_actions: there is no rule '%s'%s", entry->string,
                        hint.ptr);
    }
    return 0;
}

struct scanner *scanner_new(const cJSON *config, dsh_error *err)
{
    struct scanner *scanner = g_new0(struct scanner, 1);
    size_t own_count = (size_t)cJSON_GetArraySize(dsh_json_get(config, "dlp_rules"));

    scanner->rules = g_new0(struct rule, detector_count + own_count);
    scanner->exceptions = g_ptr_array_new_with_free_func((GDestroyNotify)pcre2_code_free);
    scanner->triggers = triggers_new();
    while (scanner->rule_count < detector_count) {
        struct rule *rule = &scanner->rules[scanner->rule_count];

        rule->detector = &detectors[scanner->rule_count++];
        rule->kind = (struct finding){.rule = rule->detector->id,
                                      .action = action_of(config, rule->detector->id, NULL),
                                      .rank = scanner->rule_count};
        if (rule->kind.action != DLP_OFF)
            triggers_add(scanner->triggers, scanner->rule_count - 1);
    }
    if (add_own_rules(scanner, config, err) == 0 && add_exceptions(scanner, config, err) == 0 &&
        check_action_names(scanner, config, err) == 0)
        return scanner;
    scanner_free(scanner);
    return NULL;
}

void scanner_free(struct scanner *scanner)
{
    for (size_t i = 0; i < scanner->rule_count; i++)
        pcre2_code_free(scanner->rules[i].code);
    g_ptr_array_unref(scanner->exceptions);
    g_free(scanner->triggers);
    g_free(scanner->rules);
    g_free(scanner);
}

bool scanner_find_rule(const struct scanner *scanner, dsh_str id, struct finding *kind)
{
    for (size_t i = 0; i < scanner->rule_count; i++) {
        if (!dsh_str_is(id, scanner->rules[i].kind.rule))
            continue;
        if (kind)
            *kind = scanner->rules[i].kind;
        return true;
    }
    return false;
}

/* Two threads may both compile it; the loser's copy is dropped. */
static const pattern *code_of(struct rule *rule, dsh_error *err)
{
    pattern *known = rule->code;

    if (known)
        return known;
    g_autofree char *text = detector_pattern(rule->detector);
    pattern *made = pattern_compile(text, true, err);

    if (made && atomic_compare_exchange_strong(&rule->code, &known, made))
        return made;
    pcre2_code_free(made);
    return known;
}

static void add_finding(struct scan *scan, const struct rule *rule, dsh_str text, struct span span)
{
    const GPtrArray *exceptions = scan->scanner->exceptions;
    dsh_str secret = span_text(text, span);
    struct span ignored;

    for (guint i = 0; i < exceptions->len; i++)
        if (pattern_match_at(exceptions->pdata[i], &scan->matcher, secret, 0, &ignored, NULL) > 0)
            return;
    findings_add(scan->findings, &rule->kind, span);
}

/* Returns 1 if the rule finds a secret there. `resume` moves past what it has read. */
static int try_rule(struct scan *scan, struct rule *rule, dsh_str text, size_t at, size_t *resume,
                    struct span *span)
{
    const struct detector *detector = rule->detector;

    if (detector->find)
        return detector->find(text, at, resume, span);
    const pattern *code = code_of(rule, scan->err);
    int found = code ? pattern_match_at(code, &scan->matcher, text, at, span, scan->err) : -1;

    if (found < 0)
        return dsh_fail_prefix(scan->err, "the DLP rule '%s' failed: ", rule->kind.rule);
    if (found)
        *resume = span->end;
    return found && (!detector->confirm || detector->confirm(span_text(text, *span)));
}

static int on_trigger(void *data, size_t detector, size_t at, size_t *resume)
{
    struct scan *scan = data;
    struct rule *rule = &scan->scanner->rules[detector];
    struct span span;
    int found = try_rule(scan, rule, scan->text, at, resume, &span);

    if (found > 0)
        add_finding(scan, rule, scan->text, span);
    return found;
}

static int scan_built_in(struct scan *scan, dsh_str text)
{
    scan->text = text;
    return text.len < LEAST_TEXT ? 0
                                 : triggers_find(scan->scanner->triggers, text, on_trigger, scan);
}

static int scan_own(struct scan *scan, const struct rule *rule, dsh_str text)
{
    struct span span;

    for (size_t from = 0; rule->kind.action != DLP_OFF; from = MAX(span.end, from + 1)) {
        int found = pattern_find(rule->code, &scan->matcher, text, from, rule->max_length, &span,
                                 scan->err);

        if (found <= 0)
            return found ? dsh_fail_prefix(scan->err, "the DLP rule '%s' failed: ", rule->kind.rule)
                         : 0;
        if (span.end > span.start)
            add_finding(scan, rule, text, span);
    }
    return 0;
}

/* {"password": "x"} arrives as two strings, so the pair is scanned as it would be written. */
static int scan_named_value(struct scan *scan, dsh_str key, dsh_str text)
{
    g_autoptr(GArray) found = NULL;
    GArray **findings = scan->findings;
    DSH_BUF(pair);

    dsh_buf_add(&pair, dsh_text_tail(key, MAX_NAMED_VALUE));
    dsh_buf_puts(&pair, "=\"");
    size_t offset = pair.len;

    dsh_buf_add(&pair, text);
    dsh_buf_putc(&pair, '"');
    scan->findings = &found;
    int result = scan_built_in(scan, pair.str);

    scan->findings = findings;
    for (guint i = 0; found && i < found->len; i++) {
        struct finding finding = g_array_index(found, struct finding, i);

        if (finding.span.start != offset)
            continue;
        findings_add(findings, &finding,
                     (struct span){0, MIN(finding.span.end - offset, text.len)});
    }
    return result;
}

static int scan_all_rules(void *data, dsh_str text, GArray **findings, G_GNUC_UNUSED dsh_error *err)
{
    struct scan *scan = data;
    const struct scanner *scanner = scan->scanner;

    scan->findings = findings;
    int result = scan_built_in(scan, text);

    for (size_t i = detector_count; result == 0 && i < scanner->rule_count; i++)
        result = scan_own(scan, &scanner->rules[i], text);
    return result;
}

int scanner_scan(struct scanner *scanner, dsh_str key, dsh_str text, GArray **findings,
                 dsh_error *err)
{
    struct scan scan = {.scanner = scanner, .findings = findings, .err = err};
    const struct rule *private_key = &scanner->rules[0];
    int result = key.len && text.len <= MAX_NAMED_VALUE ? scan_named_value(&scan, key, text) : 0;

    if (private_key->kind.action != DLP_OFF && key_is_middle(text))
        add_finding(&scan, private_key, text,
                    (struct span){0, text.len - (text.ptr[text.len - 1] == '\n')});
    if (result == 0)
        result = scan_undisguised(scan_all_rules, &scan, text, findings, err);
    matcher_clear(&scan.matcher);
    return result;
}
