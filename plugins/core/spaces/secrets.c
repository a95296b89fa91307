#include "secrets.h"
#include <dsh/masking.h>
#include <dshlib/secret.h>
#include <fcntl.h>
#include <sys/stat.h>

enum {
    MAX_FILE_BYTES = 4 << 20,
    SHORTEST_TOKEN = 20, /* of a value whose name does not say that it is secret */
};

/* NAME=VALUE, as dotenv, npm, pip and cargo write it, or an element of Maven's. A quoted value may
 * span lines. An old key is often kept as a comment, which is told from prose by its capitals. */
static const char assignment_pattern[] =
    "(?|^[ \\t]*(?:export[ \\t]+)?(?://\\S*:)?([\\w.-]+)[ \\t]*[=:][ \\t]*"
    "(?|\"((?:\\\\.|[^\"\\\\])*+)\"|'([^']*)'|`([^`]*)`|([^\\r\\n]*?)(?:[ \\t]+#[^\\r\\n]*)?[ "
    "\\t\\r]*$)"
    "|^[ \\t]*#+[ \\t]*(?:export[ \\t]+)?([A-Z][A-Z0-9_]*)[ \\t]*=[ \\t]*[\"']?([^\\s\"']+)"
    "|<(password|passphrase)>([^<]*)<)";

/* What a CI checkout or a pasted address leaves in a repository's config. */
static const char git_pattern[] = "(?|url\\s*=.*://(?:[^/@:\\s]*:|(?=[^/@:\\s]{20}))([^/@\\s]+)@"
                                  "|url\\s*=.*[?&]\\w*(?:token|key)=([^&\\s\"]+)"
                                  "|extraheader\\s*=.*[ :]([^\\s\"]+))";

struct secrets {
    pthread_mutex_t lock; /* guards the rest */
    GRegex *assignment;   /* NULL until a file is found */
    GHashTable *stamps;   /* by path */
    GPtrArray *found;     /* a name, and then its value */
    guint given;          /* how much of that masking has */
};

static bool contains_any(const char *text, const char *const *parts)
{
    for (; *parts; parts++)
        if (strcasestr(text, *parts))
            return true;
    return false;
}

bool secrets_is_env_name(const char *name)
{
    const char *const *others =
        DSH_LIST(".envrc", ".dev.vars", ".flaskenv", ".npmrc", ".yarnrc.yml", ".pypirc");
    const char *env = strcasestr(name, ".env");
    bool matches =
        env && (!env[strlen(".env")] || (env == name && strchr(".-_", name[strlen(".env")])));

    for (; *name == '.' && *others; others++)
        matches |= g_ascii_strncasecmp(name, *others, strlen(*others)) == 0;
    return matches &&
           !contains_any(name, DSH_LIST("example", "sample", "template", ".dist", "defaults"));
}

/* In a file of secrets, more names count than in the environment. */
static bool is_secret_name(const char *name)
{
    return dsh_is_secret_name(name) ||
           contains_any(name,
                        DSH_LIST("KEY", "TOKEN", "SECRET", "PASS", "PWD", "AUTH", "CREDENTIAL",
                                 "PRIVATE", "SALT", "COOKIE", "DSN", "WEBHOOK"));
}

/* A long run of letters and digits, as no word, host or path has. */
static bool holds_token(const char *value)
{
    for (const char *at = value; *at; at += *at != '\0') {
        size_t length = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+_-=");

        if (length >= SHORTEST_TOKEN && strcspn(at, G_CSET_DIGITS) < length)
            return true;
        at += length;
    }
    return false;
}

static void add_value(struct secrets *secrets, const char *name, const char *value, size_t length)
{
    g_ptr_array_add(secrets->found, g_strdup(name));
    g_ptr_array_add(secrets->found, g_strndup(value, length));
}

/* Masking a value such as http://localhost:3000 or "development" would garble the
 * project's code. */
static void take_value(struct secrets *secrets, const char *name, const char *value)
{
    g_autoptr(GUri) url = strstr(value, "://")
                              ? g_uri_parse(value,
                                            G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED |
                                                G_URI_FLAGS_PARSE_RELAXED,
                                            NULL)
                              : NULL;
    const char *password = url ? g_uri_get_password(url) : NULL;
    bool is_place = (url && g_uri_get_host(url)) || g_str_has_prefix(value, "./") ||
                    g_str_has_prefix(value, "${") || g_str_has_prefix(value, "$(");
    g_autofree char *unescaped = strchr(value, '\\') ? g_strcompress(value) : g_strdup(value);

    if (password)
        add_value(secrets, name, password, strlen(password));
    if (!password && !holds_token(value) && (is_place || !is_secret_name(name)))
        return;
    add_value(secrets, name, value, strlen(value));
    add_value(secrets, name, unescaped, strlen(unescaped));
}

static void take_text(struct secrets *secrets, dsh_str text)
{
    g_autoptr(GMatchInfo) match = NULL;

    if (!secrets->assignment)
        secrets->assignment =
            g_regex_new(assignment_pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_regex_match_full(secrets->assignment, text.ptr, (gssize)text.len, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *value = g_match_info_fetch(match, 2);

        take_value(secrets, name, value ?: "");
    }
}

static void take_git_config(struct secrets *secrets, dsh_str text)
{
    if (!strpbrk(text.ptr, "@?") && !strcasestr(text.ptr, "extraheader"))
        return;
    g_autoptr(GRegex) regex = g_regex_new(git_pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    g_regex_match(regex, text.ptr, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *value = g_match_info_fetch(match, 1);

        add_value(secrets, "git-credential", value, strlen(value));
    }
}

static bool has_changed(struct secrets *secrets, const char *path)
{
    dsh_file_stamp *known = g_hash_table_lookup(secrets->stamps, path), stamp = {0};

    if (!dsh_file_changed(path, known ?: &stamp))
        return false;
    if (!known)
        g_hash_table_insert(secrets->stamps, g_strdup(path), g_memdup2(&stamp, sizeof stamp));
    return true;
}

static bool holds_secrets(G_GNUC_UNUSED void *secrets, const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;

    return secrets_is_env_name(name) ||
           dsh_list_has(
               DSH_LIST("pip.conf", "credentials.toml", "settings.xml", "gradle.properties"), name);
}

static void read_version(void *data, dsh_str bytes)
{
    struct secrets *secrets = data;
    DSH_SECRET(text);
    DSH_LOCK(&secrets->lock);

    dsh_buf_add(&text, bytes);
    dsh_text_decode(&text, 0, NULL);
    take_text(secrets, text.str);
}

void secrets_learn(struct secrets *secrets, const char *path)
{
    struct stat info;
    bool is_git_config = g_str_has_suffix(path, "/config") && strstr(path, ".git/");
    DSH_SECRET(bytes);

    if (!is_git_config && !holds_secrets(secrets, path))
        return;
    DSH_LOCK(&secrets->lock);
    DSH_FD(fd) = has_changed(secrets, path) && stat(path, &info) == 0 && S_ISREG(info.st_mode)
                     ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                     : -1;

    if (fd < 0)
        return;
    dsh_fd_read(fd, MAX_FILE_BYTES, &bytes);
    dsh_text_decode(&bytes, 0, NULL);
    (is_git_config ? take_git_config : take_text)(secrets, bytes.str);
}

void secrets_learn_folder(struct secrets *secrets, const char *folder)
{
    for (const char *const *name = DSH_LIST(".env", ".env.local", ".git/config"); *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);

        secrets_learn(secrets, path);
    }
}

static int collect(void *data, const dsh_masking_v1 *masking, bool afresh,
                   G_GNUC_UNUSED dsh_error *err)
{
    struct secrets *secrets = data;
    DSH_LOCK(&secrets->lock);

    for (guint i = afresh ? 0 : secrets->given; i < secrets->found->len; i += 2)
        masking->add(masking, secrets->found->pdata[i], dsh_str_of(secrets->found->pdata[i + 1]));
    secrets->given = secrets->found->len;
    return 0;
}

static void secrets_clear(void *data)
{
    struct secrets *secrets = data;

    g_clear_pointer(&secrets->assignment, g_regex_unref);
    g_hash_table_unref(secrets->stamps);
    g_ptr_array_unref(secrets->found);
}

struct secrets *secrets_new(dsh_ctx *ctx)
{
    static const dsh_secret_source_v1 source = {collect};
    static const dsh_secret_reader_v1 reader = {holds_secrets, read_version};
    struct secrets *secrets = dsh_ctx_alloc(ctx, sizeof *secrets);

    *secrets =
        (struct secrets){.lock = PTHREAD_MUTEX_INITIALIZER,
                         .stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         .found = g_ptr_array_new_with_free_func(g_free)};
    ctx->defer(ctx, secrets_clear, secrets);
    dsh_ctx_listen(ctx, DSH_SECRET_SOURCE_V1, &source, secrets);
    dsh_ctx_listen(ctx, DSH_SECRET_READER_V1, &reader, secrets);
    return secrets;
}
