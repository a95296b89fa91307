/* One pass looks up every three characters in a table of triggers. A pattern runs only there. */
#include "scan.h"
#include "detectors.h"
#include <stdatomic.h>

enum {
    CLASS_BITS = 5,
    TRIGRAMS = 1 << 3 * CLASS_BITS,
    MAX_TRIGGERS = 256,
    MAX_NAMED_VALUE = 512,
    DEFAULT_MAX_LENGTH = 256,
};

struct rule {
    const char *id;
    enum dlp_action action;
    const struct detector *detector; /* NULL for an administrator's rule */
    size_t max_length;
    pattern *_Atomic code;
};

struct trigger {
    struct rule *rule;
    dsh_str word;
    uint8_t next; /* another with the same start, or 0 */
};

struct scanner {
    struct rule *rules;
    size_t rule_count;
    GPtrArray *exceptions; /* patterns */
    uint8_t classes[256];
    uint8_t first[TRIGRAMS]; /* an index into `triggers`, or 0 */
    struct trigger triggers[MAX_TRIGGERS];
    size_t trigger_count;
};

struct scan {
    struct scanner *scanner;
    struct matcher matcher;
    GArray **findings;
    dsh_error *err;
};

/* Letters without their case, any digit, the commonest joiners, and all the rest. */
static uint8_t class_of(char byte)
{
    static const char joiners[] = "_-/.";
    const char *joiner = byte ? strchr(joiners, byte) : NULL;

    if (g_ascii_isalpha(byte))
        return (uint8_t)(g_ascii_tolower(byte) - 'a' + 1);
    if (g_ascii_isdigit(byte))
        return 27;
    return joiner ? (uint8_t)(28 + joiner - joiners) : 0;
}

static uint8_t trigger_class(const struct scanner *scanner, char letter)
{
    return scanner->classes[letter == '#' ? '0' : (uint8_t)letter];
}

static void add_triggers(struct scanner *scanner, struct rule *rule)
{
    for (const char *word = rule->detector->triggers; *word; word += strspn(word, " ")) {
        size_t len = strcspn(word, " ");
        unsigned trigram = 0;

        for (size_t i = 0; i < 3; i++)
            trigram = trigram << CLASS_BITS | trigger_class(scanner, word[i]);
        g_assert(scanner->trigger_count + 1 < MAX_TRIGGERS);
        uint8_t *link = &scanner->first[trigram];

        while (*link)
            link = &scanner->triggers[*link].next;
        *link = (uint8_t)++scanner->trigger_count;
        scanner->triggers[*link] = (struct trigger){rule, {word, len}, 0};
        word += len;
    }
}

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

        if (scanner_has_rule(scanner, dsh_str_of(id)))
            return dsh_fail(err, DSH_E_CONFIG, "dlp_rules: there is already a rule '%s'", id);
        struct rule *rule = &scanner->rules[scanner->rule_count++];

        rule->id = id;
        rule->action = action_of(config, id, own);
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
        ids[i] = scanner->rules[i].id;
    DSH_JSON_EACH(entry, dsh_json_get(config, "dlp_actions")) {
        if (scanner_has_rule(scanner, dsh_str_of(entry->string)))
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
    for (int byte = 0; byte < 128; byte++)
        scanner->classes[byte] = class_of((char)byte);
    while (scanner->rule_count < detector_count) {
        struct rule *rule = &scanner->rules[scanner->rule_count];

        rule->detector = &detectors[scanner->rule_count++];
        rule->id = rule->detector->id;
        rule->action = action_of(config, rule->id, NULL);
        if (rule->action != DLP_OFF)
            add_triggers(scanner, rule);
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
    g_free(scanner->rules);
    g_free(scanner);
}

bool scanner_has_rule(const struct scanner *scanner, dsh_str id)
{
    for (size_t i = 0; i < scanner->rule_count; i++)
        if (dsh_str_is(id, scanner->rules[i].id))
            return true;
    return false;
}

/* Two threads may both compile it; the loser's copy is dropped. */
static const pattern *code_of(struct rule *rule, dsh_error *err)
{
    pattern *known = rule->code;
    pattern *made = known ? NULL : pattern_compile(rule->detector->pattern, true, err);

    if (made && atomic_compare_exchange_strong(&rule->code, &known, made))
        return made;
    pcre2_code_free(made);
    return known;
}

static void add_finding(struct scan *scan, const struct rule *rule, dsh_str text, struct span span)
{
    const GPtrArray *exceptions = scan->scanner->exceptions;
    dsh_str secret = {text.ptr + span.start, span.end - span.start};
    struct span ignored;

    for (guint i = 0; i < exceptions->len; i++)
        if (pattern_match_at(exceptions->pdata[i], &scan->matcher, secret, 0, &ignored, NULL) > 0)
            return;
    if (!*scan->findings)
        *scan->findings = g_array_new(false, false, sizeof(struct finding));
    g_array_append_vals(*scan->findings, &(struct finding){span, rule->id, rule->action}, 1);
}

/* The letter of an escaped line break, as in a JSON file, belongs to no word. */
static bool starts_word(dsh_str text, size_t at)
{
    return at == 0 || !g_ascii_isalnum(text.ptr[at - 1]) ||
           (at > 1 && text.ptr[at - 2] == '\\' && strchr("nrt", text.ptr[at - 1]));
}

static bool is_triggered(const struct scanner *scanner, const struct trigger *trigger, dsh_str text,
                         size_t at)
{
    if (trigger->word.len > text.len - at)
        return false;
    for (size_t i = 3; i < trigger->word.len; i++)
        if (scanner->classes[(uint8_t)text.ptr[at + i]] !=
            trigger_class(scanner, trigger->word.ptr[i]))
            return false;
    return !trigger->rule->detector->starts_word || starts_word(text, at);
}

/* `ends` has the end of each rule's last match, so that no rule reads the same run twice. */
static int try_triggers(struct scan *scan, uint8_t first, dsh_str text, size_t at, size_t *ends)
{
    struct scanner *scanner = scan->scanner;

    for (uint8_t index = first; index; index = scanner->triggers[index].next) {
        struct rule *rule = scanner->triggers[index].rule;
        size_t *end = &ends[rule - scanner->rules];
        struct span span;

        if (at < *end || !is_triggered(scanner, &scanner->triggers[index], text, at))
            continue;
        const pattern *code = code_of(rule, scan->err);
        int found = code ? pattern_match_at(code, &scan->matcher, text, at, &span, scan->err) : -1;

        if (found < 0)
            return dsh_fail_prefix(scan->err, "the DLP rule '%s' failed: ", rule->id);
        if (!found)
            continue;
        *end = span.end;
        if (!rule->detector->confirm ||
            rule->detector->confirm((dsh_str){text.ptr + span.start, span.end - span.start}))
            add_finding(scan, rule, text, span);
    }
    return 0;
}

static int scan_built_in(struct scan *scan, dsh_str text)
{
    const uint8_t *classes = scan->scanner->classes, *first = scan->scanner->first;
    size_t ends[detector_count];
    size_t trigram = 0;

    memset(ends, 0, sizeof ends);
    for (size_t i = 0; i < text.len; i++) {
        trigram = trigram << CLASS_BITS | classes[(uint8_t)text.ptr[i]];
        uint8_t hit = first[trigram % TRIGRAMS];

        if (G_UNLIKELY(hit) && i >= 2 && try_triggers(scan, hit, text, i - 2, ends) < 0)
            return -1;
    }
    return 0;
}

static int scan_own(struct scan *scan, const struct rule *rule, dsh_str text)
{
    struct span span;

    for (size_t from = 0; rule->action != DLP_OFF; from = MAX(span.end, from + 1)) {
        int found = pattern_find(rule->code, &scan->matcher, text, from, rule->max_length, &span,
                                 scan->err);

        if (found <= 0)
            return found ? dsh_fail_prefix(scan->err, "the DLP rule '%s' failed: ", rule->id) : 0;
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
        finding.span = (struct span){0, MIN(finding.span.end - offset, text.len)};
        *findings = *findings ?: g_array_new(false, false, sizeof finding);
        g_array_append_val(*findings, finding);
    }
    return result;
}

static int by_start(const void *a, const void *b)
{
    size_t first = ((const struct finding *)a)->span.start;
    size_t second = ((const struct finding *)b)->span.start;

    return (first > second) - (first < second);
}

int scanner_scan(struct scanner *scanner, dsh_str key, dsh_str text, GArray **findings,
                 dsh_error *err)
{
    struct scan scan = {.scanner = scanner, .findings = findings, .err = err};
    int result = scan_built_in(&scan, text);

    if (result == 0 && key.len && text.len <= MAX_NAMED_VALUE)
        result = scan_named_value(&scan, key, text);
    for (size_t i = detector_count; result == 0 && i < scanner->rule_count; i++)
        result = scan_own(&scan, &scanner->rules[i], text);
    matcher_clear(&scan.matcher);
    if (*findings)
        g_array_sort(*findings, by_start);
    return result;
}
