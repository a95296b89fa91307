/* Which resources are in scope. A resource is KIND:NAME, as in jira:project:ENG. */
#include "policy.h"
#include <dshlib/space.h>
#include <fnmatch.h>

#define FILE_KIND "file:"

/* The kinds with a key of their own, for which an empty list means none. */
static const struct {
    const char *kind, *key;
} listed_kinds[] = {
    {"jira:project:", "allowed_jira_projects"},
    {"confluence:space:", "allowed_confluence_spaces"},
};

static bool allows_all(const cJSON *names)
{
    return cJSON_IsString(names) || dsh_json_has_string(names, "*");
}

/* Jira and Confluence ignore the case of keys. */
static bool has_name(const cJSON *names, const char *wanted)
{
    DSH_JSON_EACH(name, names)
        if (g_ascii_strcasecmp(name->valuestring, wanted) == 0)
            return true;
    return allows_all(names);
}

/* A path can hold colons, so "file:" is a whole kind. */
static size_t kind_length(const char *resource)
{
    const char *first = strchrnul(resource, ':');
    const char *second = *first ? strchr(first + 1, ':') : NULL;

    return (size_t)((second && first[1] != '/' ? second : first) - resource) + 1;
}

/* Spellings that look right, and that no tool's resource has. */
static bool is_misspelt(const char *glob)
{
    return g_regex_match_simple("^(files|paths?|dir|folder):|^(jira|confluence):[^:*?[]*$", glob,
                                G_REGEX_CASELESS, 0);
}

int scope_check_config(const cJSON *config, dsh_error *err)
{
    DSH_JSON_EACH(denied, dsh_json_get(config, "denied_resources")) {
        const char *glob = denied->valuestring;
        const char *after_kind = glob + strspn(glob, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-");

        if (!*after_kind || !strchr(":*?[", *after_kind) || dsh_same(after_kind, ":") ||
            is_misspelt(glob))
            return dsh_fail(err, DSH_E_CONFIG,
                            "denied_resources: '%s' can match nothing; a resource is KIND:NAME, as "
                            "in file:secret/* or jira:project:HR",
                            glob);
    }
    return 0;
}

/* Whether the glob agrees with "file:" up to its first wildcard. */
static bool may_name_files(const char *glob)
{
    return g_ascii_strncasecmp(glob, FILE_KIND, MIN(strcspn(glob, "*?["), strlen(FILE_KIND))) == 0;
}

static bool denies(const char *glob, const char *resource, const char *root)
{
    if (dsh_same(resource, DSH_EVERY_FILE))
        return may_name_files(glob);
    if (fnmatch(glob, resource, FNM_CASEFOLD) == 0)
        return true;
    return g_str_has_prefix(resource, FILE_KIND) &&
           g_ascii_strncasecmp(glob, FILE_KIND, strlen(FILE_KIND)) == 0 &&
           dsh_path_may_match(glob + strlen(FILE_KIND), root, resource + strlen(FILE_KIND));
}

/* Returns the config key that puts the resource out of scope, or NULL. */
static const char *excluding_key(const cJSON *config, const char *resource, const char *root)
{
    bool limited = false, is_alias = g_str_has_prefix(resource, DSH_ALIAS_PREFIX);

    resource += is_alias ? strlen(DSH_ALIAS_PREFIX) : 0;
    DSH_JSON_EACH(denied, dsh_json_get(config, "denied_resources"))
        if (denies(denied->valuestring, resource, root))
            return "denied_resources";
    if (is_alias)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(listed_kinds); i++)
        if (g_str_has_prefix(resource, listed_kinds[i].kind) &&
            !has_name(dsh_json_get(config, listed_kinds[i].key),
                      resource + strlen(listed_kinds[i].kind)))
            return listed_kinds[i].key;
    DSH_JSON_EACH(allowed, dsh_json_get(config, "allowed_resources")) {
        if (fnmatch(allowed->valuestring, resource, 0) == 0)
            return NULL;
        limited |= strncmp(allowed->valuestring, resource, kind_length(resource)) == 0;
    }
    return limited ? "allowed_resources" : NULL;
}

int scope_check(void *data, dsh_call *call, const char *resource, bool claimed, dsh_error *err)
{
    const struct policy *policy = data;
    const char *key = excluding_key(policy->config, resource, call->root);

    if (!key && dsh_same(resource, DSH_EVERY_FILE) && rules_may_hold_reads(policy))
        key = "rules";
    if (key && claimed)
        policy_decide(policy, call, DSH_DENY, key, "%s is out of scope", resource);
    else if (key && !policy->enforcing)
        policy_would(policy, call, "withhold", key);
    if (!key || !policy->enforcing)
        return 0;
    return dsh_fail(err, key, "%s is out of scope (rule %s, policy %s)", resource, key,
                    policy->hash);
}

bool scope_list(void *data, G_GNUC_UNUSED dsh_call *call, const char *kind, dsh_buf *json)
{
    const struct policy *policy = data;
    g_autofree char *prefix = g_strconcat(kind, ":", NULL);

    for (size_t i = 0; policy->enforcing && i < G_N_ELEMENTS(listed_kinds); i++) {
        const cJSON *names = dsh_json_get(policy->config, listed_kinds[i].key);

        if (dsh_same(prefix, listed_kinds[i].kind) && !allows_all(names)) {
            dsh_json_print(json, names);
            return true;
        }
    }
    return false;
}
