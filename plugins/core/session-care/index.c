/* The index behind `session list` and `session search`. It is only a cache of the logs, so
 * whenever it is damaged or of another version it is thrown away and built again. */
#include "care.h"
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

/* FTS5 splits words at this zero-width space. It goes around each character of a script that has
 * no spaces, so that a phrase of any length is found in it. */
#define GAP "\u200B"
#define INDEX_FILE "session-index-1.db"

enum {
    PIECE_BYTES = 32 * 1024, /* small enough for a quick snippet */
    SNIPPET_BYTES = 200,
    BUSY_MS = 30000,
    PROGRESS_EVERY = 1000,
};

/* The rows of `pieces` for session N have rowids from N << 32: its title, then by first seq + 1. */
static const char schema[] =
    "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; BEGIN IMMEDIATE;"
    "CREATE TABLE IF NOT EXISTS sessions (number INTEGER PRIMARY KEY, id TEXT UNIQUE,"
    "  updated INTEGER, bytes INTEGER, indexed_bytes INTEGER DEFAULT -1,"
    "  indexed_seq INTEGER DEFAULT 0, root TEXT, archived INTEGER, child INTEGER, summary TEXT);"
    "CREATE VIRTUAL TABLE IF NOT EXISTS pieces USING fts5(text, columnsize = 0);";

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

struct index {
    const struct care *care;
    sqlite3 *db;
    int status; /* the first failure; nothing is run after it */
};

/* `types` has a letter for each parameter: i for an int64_t, s for a string or NULL. */
static sqlite3_stmt *prepare(struct index *index, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = NULL;
    va_list args;

    index->status = index->status ?: sqlite3_prepare_v2(index->db, sql, -1, &statement, NULL);
    va_start(args, types);
    for (int i = 0; statement && types[i]; i++)
        if (types[i] == 'i')
            sqlite3_bind_int64(statement, i + 1, va_arg(args, int64_t));
        else
            sqlite3_bind_text(statement, i + 1, va_arg(args, const char *), -1, SQLITE_STATIC);
    va_end(args);
    return statement;
}

static bool next_row(struct index *index, sqlite3_stmt *statement)
{
    int status = index->status ?: sqlite3_step(statement);

    if (status != SQLITE_ROW && status != SQLITE_DONE)
        index->status = status;
    return status == SQLITE_ROW;
}

static void execute(struct index *index, sqlite3_stmt *statement)
{
    next_row(index, statement);
    sqlite3_finalize(statement);
}

static const char *text_at(sqlite3_stmt *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column) ?: "";
}

static void add_searchable(dsh_buf *out, const char *text)
{
    const char *plain = text;

    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        if ((unsigned char)*at < 0xE0)
            continue;
        gunichar c = g_utf8_get_char(at);

        if (!g_unichar_iswide(c) && g_unichar_break_type(c) != G_UNICODE_BREAK_COMPLEX_CONTEXT)
            continue;
        dsh_buf_add(out, (dsh_str){plain, (size_t)(at - plain)});
        plain = g_utf8_next_char(at);
        dsh_buf_puts(out, GAP);
        dsh_buf_add(out, (dsh_str){at, (size_t)(plain - at)});
        dsh_buf_puts(out, GAP);
    }
    dsh_buf_puts(out, plain);
}

static void drop_pieces(struct index *index, int64_t number, int64_t count)
{
    execute(index, prepare(index, "DELETE FROM pieces WHERE rowid >= ?1 AND rowid < ?1 + ?2", "ii",
                           number << 32, count));
}

struct piece {
    struct index *index;
    int64_t rowid, base;
    dsh_buf text;
};

static void piece_flush(struct piece *piece)
{
    if (piece->text.len)
        execute(piece->index,
                prepare(piece->index, "INSERT INTO pieces (rowid, text) VALUES (?, ?)", "is",
                        piece->rowid, piece->text.ptr));
    dsh_buf_free(&piece->text);
}

static int piece_add(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct piece *piece = data;
    g_autoptr(cJSON) tree = dsh_json_tree(event->data);
    DSH_BUF(text);

    if (dsh_json_get(dsh_json_get(tree, "source"), "context"))
        return 0; /* the same in every session */
    if (!piece->text.len)
        piece->rowid = piece->base + event->seq + 1;
    dsh_call_subject(dsh_str_of(dsh_json_string(tree, "arguments", "")), &text);
    dsh_message_text(dsh_json_get(tree, "message") ?: tree, &text);
    add_searchable(&piece->text, text.ptr);
    dsh_buf_putc(&piece->text, '\n');
    if (piece->text.len >= PIECE_BYTES)
        piece_flush(piece);
    return 0;
}

static void index_text(struct index *index, dsh_session *session, int64_t number, int64_t from,
                       const char *title)
{
    struct piece piece = {index, number << 32, number << 32, {.cap = 0}};
    int64_t end = session->next_seq(session);

    from = from > end ? 0 : from;
    drop_pieces(index, number, from ? 1 : INT64_C(1) << 32);
    add_searchable(&piece.text, title);
    piece_flush(&piece);
    session->read(session, from, end,
                  DSH_LIST(DSH_EVENT_USER_MESSAGE, DSH_EVENT_ASSISTANT_MESSAGE, DSH_EVENT_TOOL_CALL,
                           DSH_EVENT_TOOL_RESULT),
                  piece_add, &piece, NULL);
    piece_flush(&piece);
    execute(index, prepare(index, "UPDATE sessions SET indexed_seq = ? WHERE number = ?", "ii", end,
                           number));
}

/* A log that cannot be opened is listed with its error, and hides no other. */
static void index_session(struct index *index, const cJSON *listed, bool with_text)
{
    const struct care *care = index->care;
    const char *id = dsh_json_string(listed, "id", "");
    int64_t updated = dsh_json_int(listed, "updatedAt", 0);
    DSH_BUF(json);
    dsh_error err;
    g_autoptr(dsh_session) session = care->sessions->open(care->sessions, id, false, &err);

    if (session)
        care->transcript->summary(care->transcript, session, &json);
    else
        dsh_jsonf(&json, "{'id':%s,'error':%s}", id, err.message);
    dsh_buf_set_len(&json, json.len - strlen("}"));
    dsh_jsonf(&json, "'updatedAt':%ld}", updated);
    g_autoptr(cJSON) summary = dsh_json_tree(json.str);
    g_autoptr(sqlite3_stmt) saved = prepare(
        index,
        "INSERT INTO sessions (id, updated, bytes, root, archived, child, summary, indexed_bytes)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, iif(?8, ?3, -1)) ON CONFLICT (id) DO UPDATE SET"
        " indexed_seq = iif(?3 > bytes OR ?2 = updated, indexed_seq, 0), updated = ?2, bytes = ?3,"
        " root = ?4, archived = ?5, summary = ?7, indexed_bytes = iif(?8, ?3, -1)"
        " RETURNING number, indexed_seq",
        "siisiisi", id, updated, dsh_json_int(listed, "bytes", 0),
        dsh_json_string(summary, "root", NULL), (int64_t)dsh_json_bool(summary, "archived", false),
        (int64_t)dsh_same(dsh_json_string(summary, "origin", NULL), "subagent"), json.ptr,
        (int64_t)with_text);

    if (!next_row(index, saved))
        return;
    int64_t number = sqlite3_column_int64(saved, 0), from = sqlite3_column_int64(saved, 1);

    next_row(index, saved);
    if (session && with_text)
        index_text(index, session, number, from, dsh_json_string(summary, "title", ""));
}

/* Takes out of `stale` each log that the index has as it is, and drops those that are gone. */
static void sift(struct index *index, GHashTable *stale, bool with_text)
{
    g_autoptr(sqlite3_stmt) rows =
        prepare(index, "SELECT id, number, updated, bytes, indexed_bytes FROM sessions", "");
    g_autoptr(GArray) gone = g_array_new(false, false, sizeof(int64_t));

    while (next_row(index, rows)) {
        const cJSON *listed = g_hash_table_lookup(stale, text_at(rows, 0));
        int64_t number = sqlite3_column_int64(rows, 1);

        if (!listed)
            g_array_append_val(gone, number);
        else if (dsh_json_int(listed, "updatedAt", 0) == sqlite3_column_int64(rows, 2) &&
                 dsh_json_int(listed, "bytes", 0) == sqlite3_column_int64(rows, 3 + with_text))
            g_hash_table_remove(stale, text_at(rows, 0));
    }
    for (guint i = 0; i < gone->len; i++) {
        int64_t number = g_array_index(gone, int64_t, i);

        drop_pieces(index, number, INT64_C(1) << 32);
        execute(index, prepare(index, "DELETE FROM sessions WHERE number = ?", "i", number));
    }
}

static void update(struct index *index, bool with_text, dsh_invocation *call)
{
    g_autoptr(GHashTable) stale = g_hash_table_new(g_str_hash, g_str_equal);
    guint done = 0;
    DSH_BUF(json);

    index->care->sessions->list(index->care->sessions, &json);
    g_autoptr(cJSON) logs = dsh_json_tree(json.str);

    DSH_JSON_EACH(listed, logs)
        g_hash_table_insert(stale, (char *)dsh_json_string(listed, "id", ""), (void *)listed);
    sift(index, stale, with_text);
    DSH_JSON_EACH(listed, g_hash_table_size(stale) ? logs : NULL) {
        if (index->status || dsh_cancel_check(call->cancel, NULL) < 0)
            return;
        if (!g_hash_table_contains(stale, dsh_json_string(listed, "id", "")))
            continue;
        index_session(index, listed, with_text);
        if (++done % PROGRESS_EVERY == 0)
            dsh_invocation_progress(call, "Indexed %u of %u sessions", done,
                                    g_hash_table_size(stale));
    }
}

/* The words that the index can find, to be freed. */
static char **words_of(const char *text)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_auto(GStrv) typed = g_regex_split_simple("[\\s\\p{Zs}\"]+", text, 0, 0);

    for (char **word = typed; *word; word++)
        if (g_regex_match_simple("[\\p{L}\\p{N}]", *word, 0, 0))
            g_strv_builder_add(words, *word);
    return g_strv_builder_end(words);
}

/* Each word as a phrase that may go on, with nothing in it taken for an operator. */
static void write_phrases(char **words, dsh_buf *json)
{
    dsh_jsonf(json, "[");
    for (; *words; words++) {
        DSH_BUF(phrase);

        dsh_buf_putc(&phrase, '"');
        add_searchable(&phrase, *words);
        dsh_buf_puts(&phrase, "\" *");
        dsh_jsonf(json, "%s", phrase.ptr);
    }
    dsh_jsonf(json, "]");
}

/* Finds a word as the index does, with anything but letters and digits between its parts. */
static GRegex *finder_of(const char *word)
{
    g_auto(GStrv) parts = g_regex_split_simple("[^\\p{L}\\p{N}]+", word, 0, 0);
    g_autofree char *pattern = g_strjoinv("[^\\p{L}\\p{N}]*+", parts);

    return g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
}

/* FTS5's own snippet() would run the whole search again for each result. */
static void write_snippet(struct index *index, const GRegex *finder, int64_t rowid, dsh_buf *json)
{
    g_autoptr(sqlite3_stmt) found =
        prepare(index, "SELECT text FROM pieces WHERE rowid = ?", "i", rowid);
    g_autofree char *valid = g_utf8_make_valid(next_row(index, found) ? text_at(found, 0) : "", -1);
    g_auto(GStrv) parts = g_strsplit(g_strdelimit(valid, "\n\r\t", ' '), GAP, -1);
    g_autofree char *text = g_strjoinv("", parts);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;

    if (finder && g_regex_match(finder, text, 0, &match))
        g_match_info_fetch_pos(match, 0, &start, NULL);
    const char *from = dsh_text_tail((dsh_str){text, (size_t)start}, SNIPPET_BYTES / 4).ptr;
    dsh_str shown = dsh_text_head(dsh_str_of(from), SNIPPET_BYTES);
    g_autofree char *snippet = g_strdup_printf("%s%.*s%s", from > text ? "…" : "",
                                               DSH_STR_ARG(shown), from[shown.len] ? "…" : "");

    dsh_jsonf(json, "'snippet':%s", g_strstrip(snippet));
}

#define WANTED                                                              \
    " WHERE (?1 OR (archived = ?2 OR ?4 NOTNULL AND NOT ?2) AND NOT child)" \
    " AND (?3 ISNULL OR ?3 IN (root, json_extract(summary, '$.project')))"  \
    " ORDER BY updated DESC, id LIMIT ?5"
/* The sessions that have every phrase, anywhere, each with the piece that has the first. */
#define FOUND                                                                       \
    "(SELECT owner, max(iif(word, 0, first)) AS hit FROM"                           \
    " (SELECT key AS word, pieces.rowid >> 32 AS owner, min(pieces.rowid) AS first" \
    "  FROM json_each(?4) CROSS JOIN pieces(value) GROUP BY word, owner)"           \
    " GROUP BY owner HAVING count(*) = json_array_length(?4))"

static bool is_sound(dsh_str summary)
{
    return dsh_json_check(summary, NULL) == 0 && *summary.ptr == '{' &&
           (dsh_json_member(summary, "project").len || dsh_json_member(summary, "error").len);
}

static void select_sessions(struct index *index, const struct query *query, dsh_buf *json)
{
    g_auto(GStrv) words = query->text ? words_of(query->text) : NULL;
    g_autoptr(GRegex) finder = words && *words ? finder_of(*words) : NULL;
    DSH_BUF(phrases);

    if (words)
        write_phrases(words, &phrases);
    g_autoptr(sqlite3_stmt) rows =
        prepare(index,
                words ? "SELECT summary, hit FROM " FOUND " JOIN sessions ON number = owner" WANTED
                      : "SELECT summary FROM sessions" WANTED,
                "iissi", (int64_t)query->all, (int64_t)query->archived, query->root,
                words ? phrases.ptr : NULL, query->limit ? query->limit + 1 : -1);
    bool more = false;

    dsh_jsonf(json, "{'sessions':[");
    for (int64_t count = 0; !more && next_row(index, rows); count++) {
        dsh_str summary = dsh_str_of(text_at(rows, 0));

        if (!is_sound(summary))
            index->status = SQLITE_CORRUPT;
        if (index->status || (more = query->limit && count == query->limit))
            break;
        dsh_jsonf(json, "%p", &(dsh_str){summary.ptr, summary.len - strlen("}")});
        if (words)
            write_snippet(index, finder, sqlite3_column_int64(rows, 1), json);
        dsh_jsonf(json, "}");
    }
    dsh_jsonf(json, "],'more':%i}", more);
}

static int query_at(const struct care *care, const char *path, const struct query *query,
                    dsh_invocation *call, dsh_buf *json)
{
    g_autoptr(sqlite3) db = NULL;
    int opened = sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    struct index index = {care, db, opened};

    sqlite3_busy_timeout(db, BUSY_MS);
    index.status = index.status ?: sqlite3_exec(db, schema, NULL, NULL, NULL);
    update(&index, query->text != NULL, call);
    if (query->purge)
        execute(&index, prepare(&index, "INSERT INTO pieces(pieces) VALUES ('optimize')", ""));
    execute(&index, prepare(&index, "COMMIT", ""));
    dsh_buf_set_len(json, 0);
    select_sessions(&index, query, json);
    return index.status;
}

/* SQLite would make the file readable by all. */
static void create_private(const char *path)
{
    DSH_FD(fd) = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

int index_query(struct care *care, const struct query *query, dsh_invocation *call, dsh_buf *json,
                dsh_error *err)
{
    g_autofree char *path = g_build_filename(care->ctx->home, INDEX_FILE, NULL);
    DSH_LOCK(&care->index_lock);
    DSH_BUF(found);

    create_private(path);
    int status = query_at(care, path, query, call, &found);

    if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR) {
        unlink(path);
        create_private(path);
        status = query_at(care, path, query, call, &found);
    }
    /* A home that is read-only, full or missing still has its sessions listed. */
    if (status)
        status = query_at(care, ":memory:", query, call, &found);
    if (status)
        return dsh_fail(err, "io", "cannot index the sessions: %s", sqlite3_errstr(status));
    dsh_buf_add(json, found.str);
    return dsh_cancel_check(call->cancel, err);
}
