#include "seen.h"
#include "dlp/disguise.h"
#include <stdatomic.h>
#include <sys/random.h>

enum {
    KEY_DIGITS = 64,
    EDGE_BYTES = 6,
    EDGES = 1 << 16,
    DIGEST_DIGITS = 24,
    MOST_VALUES = 50000,
    LEAST_LENGTH = 12,
    LEAST_VARIED_LENGTH = 8,
    MAX_LENGTH = 8192,
};

/* Two short hashes of its ends spare nearly every place in a text the long one. */
struct value {
    struct value *next; /* with the same head */
    uint16_t head, tail;
    size_t length;
    char digest[DIGEST_DIGITS + 1];
    struct finding kind;
};

struct seen {
    dsh_ctx *ctx;
    const struct scanner *scanner;
    dsh_projection *logs; /* of struct log */
    atomic_bool any;

    pthread_mutex_t lock; /* for the rest; taken after a log's */
    char key[KEY_DIGITS + 1];
    uint64_t multiplier;
    GPtrArray *values;
    struct value **by_head;
};

struct log {
    GPtrArray *unread;   /* the data of its events */
    GHashTable *digests; /* that it has */
    guint written;       /* how many of the values have been held against it */
};

/* Without the file, the key of this process still serves, and only a resume forgets. */
static void load_key(struct seen *seen)
{
    g_autofree char *path = g_build_filename(seen->ctx->home, "dlp-key.json", NULL);
    guchar random[KEY_DIGITS / 2];
    DSH_SECRET(text);

    if (seen->by_head)
        return;
    DSH_FD(lock) = dsh_file_lock(path, NULL);

    dsh_file_read_text(path, 4 * KEY_DIGITS, &text, NULL);
    g_autoptr(cJSON) stored = dsh_json_parse(text.str, NULL);

    if (g_strlcpy(seen->key, dsh_json_string(stored, "key", ""), sizeof seen->key) != KEY_DIGITS) {
        if (getrandom(random, sizeof random, 0) != sizeof random)
            g_error("the system gives no random bytes");
        for (size_t i = 0; i < sizeof random; i++)
            g_snprintf(seen->key + 2 * i, 3, "%02x", random[i]);
        dsh_buf_set_len(&text, 0);
        dsh_jsonf(&text, "{'version':1,'key':%s}", seen->key);
        dsh_file_save(path, text.str, NULL);
    }
    g_autofree char *derived =
        g_compute_hmac_for_string(G_CHECKSUM_SHA256, (guchar *)seen->key, KEY_DIGITS, "", 0);

    seen->multiplier = g_ascii_strtoull(derived + strlen(derived) - 16, NULL, 16) | 1;
    seen->by_head = g_new0(struct value *, EDGES);
}

static uint16_t edge_of(const struct seen *seen, const char *bytes)
{
    uint32_t first;
    uint16_t rest;

    memcpy(&first, bytes, sizeof first);
    memcpy(&rest, bytes + sizeof first, sizeof rest);
    return (uint16_t)((first | (uint64_t)rest << 32) * seen->multiplier >> 48);
}

static void digest_of(const struct seen *seen, dsh_str text, char digest[DIGEST_DIGITS + 1])
{
    g_autofree char *whole = g_compute_hmac_for_data(G_CHECKSUM_SHA256, (guchar *)seen->key,
                                                     KEY_DIGITS, (guchar *)text.ptr, text.len);

    g_strlcpy(digest, whole, DIGEST_DIGITS + 1);
}

static void insert(struct seen *seen, const struct value *value)
{
    for (const struct value *known = seen->by_head[value->head]; known; known = known->next)
        if (dsh_same(known->digest, value->digest))
            return;
    if (seen->values->len == MOST_VALUES)
        return;
    struct value *added = g_memdup2(value, sizeof *value);

    added->kind.recalled = true;
    added->kind.rank = SIZE_MAX;
    added->next = seen->by_head[value->head];
    seen->by_head[value->head] = added;
    g_ptr_array_add(seen->values, added);
    seen->any = true;
}

static bool is_distinctive(dsh_str secret)
{
    bool varied = false;

    for (size_t i = 0; i < secret.len; i++)
        varied |= !g_ascii_isalpha(secret.ptr[i]);
    return secret.len >= (varied ? LEAST_VARIED_LENGTH : LEAST_LENGTH) && secret.len <= MAX_LENGTH;
}

static void add_value(struct seen *seen, dsh_str secret, const struct finding *kind)
{
    if (!is_distinctive(secret))
        return;
    DSH_LOCK(&seen->lock);

    load_key(seen);
    struct value value = {.head = edge_of(seen, secret.ptr),
                          .tail = edge_of(seen, secret.ptr + secret.len - EDGE_BYTES),
                          .length = secret.len,
                          .kind = *kind};

    digest_of(seen, secret, value.digest);
    insert(seen, &value);
}

/* A key can come back a line at a time, with anything before each. */
static void add_lines(struct seen *seen, dsh_str secret, const struct finding *kind)
{
    for (size_t start = 0, end; start < secret.len; start = end + 1) {
        for (end = start; end < secret.len && is_base64(secret.ptr[end]);)
            end++;
        start += start && secret.ptr[start - 1] == '\\' && start < end;
        if (end - start >= 4 * LEAST_LENGTH)
            add_value(seen, (dsh_str){secret.ptr + start, end - start}, kind);
    }
}

void seen_add(struct seen *seen, dsh_str text, const GArray *findings)
{
    for (guint i = 0; findings && i < findings->len; i++) {
        const struct finding *finding = &g_array_index(findings, struct finding, i);
        dsh_str secret = span_text(text, finding->span);
        DSH_SECRET(plain);

        if (finding->action < DLP_ASK)
            continue;
        if (disguise_strip(secret, &plain))
            secret = plain.str;
        if (memchr(secret.ptr, '\n', secret.len) || memmem(secret.ptr, secret.len, "\\n", 2))
            add_lines(seen, secret, finding);
        add_value(seen, secret, finding);
    }
}

static const struct value *value_at(const struct seen *seen, dsh_str text, size_t at)
{
    const struct value *longest = NULL;

    for (const struct value *value = seen->by_head[edge_of(seen, text.ptr + at)]; value;
         value = value->next) {
        char digest[DIGEST_DIGITS + 1];

        if (value->length > text.len - at || (longest && longest->length >= value->length) ||
            value->tail != edge_of(seen, text.ptr + at + value->length - EDGE_BYTES))
            continue;
        digest_of(seen, (dsh_str){text.ptr + at, value->length}, digest);
        if (dsh_same(digest, value->digest))
            longest = value;
    }
    return longest;
}

static int find_values(void *data, dsh_str text, GArray **findings, G_GNUC_UNUSED dsh_error *err)
{
    struct seen *seen = data;
    DSH_LOCK(&seen->lock);

    for (size_t at = 0; at + LEAST_VARIED_LENGTH <= text.len; at++) {
        const struct value *value = value_at(seen, text, at);

        if (!value)
            continue;
        findings_add(findings, &value->kind, (struct span){at, at + value->length});
        at += value->length - 1;
    }
    return 0;
}

void seen_find(struct seen *seen, dsh_str text, GArray **findings)
{
    if (seen->any)
        scan_undisguised(find_values, seen, text, findings, NULL);
}

static int log_apply(void *state, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct log *log = state;

    log->unread = log->unread ?: g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(log->unread, g_strndup(event->data.ptr, event->data.len));
    return 0;
}

static void log_clear(void *state)
{
    struct log *log = state;

    g_clear_pointer(&log->unread, g_ptr_array_unref);
    g_clear_pointer(&log->digests, g_hash_table_unref);
}

static void read_event(struct seen *seen, struct log *log, const char *data)
{
    g_autoptr(cJSON) tree = dsh_json_tree(dsh_str_of(data));

    load_key(seen);
    DSH_JSON_EACH(item, dsh_json_get(tree, "values")) {
        struct value value = {.head = (uint16_t)dsh_json_int(item, "head", 0),
                              .tail = (uint16_t)dsh_json_int(item, "tail", 0),
                              .length = (size_t)dsh_json_int(item, "length", 0)};

        g_strlcpy(value.digest, dsh_json_string(item, "digest", ""), sizeof value.digest);
        g_hash_table_add(log->digests, g_strdup(value.digest));
        if (scanner_find_rule(seen->scanner, dsh_str_of(dsh_json_string(item, "rule", "")),
                              &value.kind) &&
            value.kind.action >= DLP_ASK && value.length >= LEAST_VARIED_LENGTH)
            insert(seen, &value);
    }
}

static void exchange(struct seen *seen, struct log *log, dsh_buf *fresh)
{
    DSH_LOCK(&seen->lock);

    log->digests = log->digests ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; log->unread && i < log->unread->len; i++)
        read_event(seen, log, log->unread->pdata[i]);
    g_clear_pointer(&log->unread, g_ptr_array_unref);
    for (; log->written < seen->values->len; log->written++) {
        const struct value *value = seen->values->pdata[log->written];

        if (!g_hash_table_contains(log->digests, value->digest))
            dsh_jsonf(fresh, "{'rule':%s,'length':%zu,'head':%d,'tail':%d,'digest':%s}",
                      value->kind.rule, value->length, value->head, value->tail, value->digest);
    }
}

/* A log that cannot be written fails the turn at its next event, so no error is passed on. */
void seen_sync(struct seen *seen, dsh_session *session)
{
    if (!session)
        return;
    DSH_PROJECT(struct log, log, seen->logs, session->owner(session), NULL);
    DSH_BUF(fresh);

    if (log)
        exchange(seen, log, &fresh);
    if (fresh.len)
        dsh_session_log(session->owner(session), NULL, DSH_EVENT_DLP_SEEN, "{'values':[%p]}",
                        &fresh.str);
}

static void seen_clear(void *data)
{
    struct seen *seen = data;

    g_ptr_array_unref(seen->values);
    g_free(seen->by_head);
}

static const dsh_projection_type log_type = {
    .size = sizeof(struct log),
    .events = DSH_LIST(DSH_EVENT_DLP_SEEN),
    .apply = log_apply,
    .clear = log_clear,
};

struct seen *seen_new(dsh_ctx *ctx, const struct scanner *scanner)
{
    struct seen *seen = dsh_ctx_alloc(ctx, sizeof *seen);

    *seen = (struct seen){ctx, scanner, dsh_projection_new(ctx, &log_type),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .values = g_ptr_array_new_with_free_func(g_free)};
    ctx->defer(ctx, seen_clear, seen);
    return seen;
}
