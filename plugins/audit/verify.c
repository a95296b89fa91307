/* dshc audit verify: finds the first line that was edited, removed or moved. */
#include "audit.h"
#include "reader.h"

enum {
    EXIT_TAMPERED = 1
};

struct verification {
    const char *path;
    char *trusted_key; /* as quoted hex, or NULL */
    const char *trusted_head;
    int64_t from;
    bool every_signature;

    struct reader reader;
    struct link last;
    int64_t records, unsigned_records;
    bool head_seen;
    dsh_buf key, checkpoint; /* of the newest checkpoint */
    int key_changes;
    dsh_buf problem;
};

/* Returns 1, which stops the reading. */
G_GNUC_PRINTF(2, 3) static int fault(struct verification *check, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);

    va_end(args);
    dsh_buf_printf(&check->problem, "%s:%ld: line %ld %s", check->reader.file, check->reader.line,
                   check->reader.line, text);
    return 1;
}

static bool comes_later(const struct verification *check, int64_t seq)
{
    DSH_CLEANUP(reader_close) struct reader reader;
    struct link link;
    dsh_str line;

    if (reader_open(&reader, check->path, check->from, NULL) < 0)
        return false;
    while (reader_next(&reader, &line, NULL) > 0)
        if (link_parse(line, &link) && link.seq == seq)
            return true;
    return false;
}

static int check_order(struct verification *check, const struct link *link)
{
    int64_t expected = check->last.seq + 1;

    if (link->seq < expected)
        return fault(check, "repeats record %ld, where %ld belongs", link->seq, expected);
    if (link->seq > expected && comes_later(check, expected))
        return fault(check, "was reordered: it is record %ld, where %ld belongs", link->seq,
                     expected);
    if (link->seq > expected)
        return fault(check, "follows a gap: records %ld to %ld were removed%s", expected,
                     link->seq - 1, check->records ? "" : " (if they were archived, pass --from)");
    if (!dsh_same(link->prev, check->last.hash) && (check->records || expected == 1))
        return fault(check,
                     "does not follow the line before it, which was edited and hashed again");
    return 0;
}

static bool newest_signature_holds(const struct verification *check)
{
    struct link link;

    return !link_parse(check->checkpoint.str, &link) ||
           checkpoint_is_signed(check->checkpoint.str, &link);
}

/* A signature covers every line before it, so only each key's last needs the costly check. */
static int check_checkpoint(struct verification *check, dsh_str line, const struct link *link)
{
    dsh_str key = checkpoint_key(line);
    bool new_key = check->key.len && !dsh_str_equal(key, check->key.str);

    if (check->trusted_key && !dsh_str_is(key, check->trusted_key))
        return fault(check, "is signed by another key than the one given");
    if (check->every_signature ? !checkpoint_is_signed(line, link)
                               : new_key && !newest_signature_holds(check))
        return fault(check, "has a bad signature: the lines before it were rewritten");
    check->key_changes += new_key;
    check->unsigned_records = 0;
    dsh_buf_set_len(&check->key, 0);
    dsh_buf_add(&check->key, key);
    dsh_buf_set_len(&check->checkpoint, 0);
    dsh_buf_add(&check->checkpoint, line);
    return 0;
}

static int check_line(struct verification *check, dsh_str line)
{
    struct link link;

    if (line.len && line.ptr[line.len - 1] == '\r')
        return fault(check, "was edited: it ends in CRLF; verify a copy made byte for byte");
    if (!link_parse(line, &link))
        return fault(check, "was edited: it is not a record");
    if (!link_is_intact(line, &link))
        return fault(check, "was edited: it does not match its hash");
    if (!check->records && link.seq < check->from)
        return 0;
    if (check_order(check, &link) || (link.is_checkpoint && check_checkpoint(check, line, &link)))
        return 1;
    if (!link.is_checkpoint && ++check->unsigned_records >= CHECKPOINT_EVERY)
        return fault(check, "should have been a checkpoint: the chain was rewritten");
    check->head_seen |= check->trusted_head && !g_ascii_strcasecmp(link.hash, check->trusted_head);
    check->last = link;
    check->records++;
    return 0;
}

static int check_chain(struct verification *check, dsh_cancel *cancel, dsh_error *err)
{
    dsh_str line;
    int more = 0;

    check->last = link_origin();
    check->last.seq = check->from - 1;
    if (reader_open(&check->reader, check->path, check->from, err) < 0)
        return -1;
    while ((more = reader_next(&check->reader, &line, err)) > 0 && !check_line(check, line))
        if (check->records % CHECKPOINT_EVERY == 0 && dsh_cancel_check(cancel, err) < 0)
            return -1;
    if (more == 0 && !newest_signature_holds(check))
        fault(check, "follows a bad signature");
    return MIN(more, 0);
}

/* A chain that is not there proves nothing, so it does not pass. */
static void check_the_whole(struct verification *check)
{
    if (check->problem.len)
        return;
    if (!check->records)
        dsh_buf_printf(&check->problem,
                       "%s: there is no record%s: the chain was deleted, or no call has been "
                       "recorded yet",
                       check->path, check->from > 1 ? " from there on" : "");
    else if (!g_file_test(check->path, G_FILE_TEST_EXISTS))
        dsh_buf_printf(&check->problem,
                       "%s: this file is missing: the chain was cut after record %ld", check->path,
                       check->last.seq);
    else if (check->trusted_head && !check->head_seen)
        dsh_buf_printf(&check->problem,
                       "%s: no record has the hash given with --head: the chain was cut after "
                       "record %ld, or rewritten",
                       check->path, check->last.seq);
    else if (check->trusted_key && !check->key.len)
        dsh_buf_printf(&check->problem, "%s: no checkpoint is signed by the given key",
                       check->path);
}

static void write_unchecked(const struct verification *check, dsh_buf *result)
{
    g_autofree char *tail = g_strdup_printf("the last %ld records, which no checkpoint signs yet",
                                            check->unsigned_records);

    dsh_jsonf(result, "'not_checked':[");
    if (!check->trusted_key)
        dsh_jsonf(result, "%s",
                  "whether the chain was rewritten and signed with another key; pass --key");
    if (check->key_changes)
        dsh_jsonf(result, "%s", "why the signing key changes within the chain");
    if (!check->trusted_head)
        dsh_jsonf(
            result, "%s",
            "whether the end was cut off, or the key's holder rewrote the chain; pass --head");
    if (check->unsigned_records)
        dsh_jsonf(result, "%s", tail);
    if (check->reader.torn)
        dsh_jsonf(result, "%s", "half a line at the end, as a crash leaves");
    dsh_jsonf(result, "]");
}

static void verification_clear(struct verification *check)
{
    if (check->last.hash[0])
        reader_close(&check->reader);
    dsh_buf_free(&check->key);
    dsh_buf_free(&check->checkpoint);
    dsh_buf_free(&check->problem);
}

static int verify_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    g_autofree char *path = audit_chain_path(data, args, err);
    dsh_str given_key = dsh_json_member(call->args, "key");
    g_autofree char *key =
        given_key.len ? g_ascii_strdown(given_key.ptr, (gssize)given_key.len) : NULL;
    const struct verification fresh = {.path = path,
                                       .trusted_key = key,
                                       .trusted_head = dsh_json_string(args, "head", NULL),
                                       .from = dsh_json_int(args, "from", 1)};
    DSH_CLEANUP(verification_clear) struct verification check = fresh;

    if (!path || check_chain(&check, call->cancel, err) < 0)
        return -1;
    /* Something is wrong, so it is worth checking every signature to find the first place. */
    if (check.problem.len) {
        verification_clear(&check);
        check = fresh;
        check.every_signature = true;
        if (check_chain(&check, call->cancel, err) < 0)
            return -1;
    }
    check_the_whole(&check);
    dsh_jsonf(result, "{'ok':%i,'records':%ld", !check.problem.len, check.records);
    if (check.problem.len) {
        call->exit_code = EXIT_TAMPERED;
        dsh_jsonf(result, "'file':%s,'line':%ld,'message':%s}", check.reader.file ?: path,
                  check.reader.line, check.problem.ptr);
        return 0;
    }
    dsh_jsonf(result, "'head':%s,'key':%p", check.records ? check.last.hash : NULL, &check.key.str);
    write_unchecked(&check, result);
    dsh_jsonf(result, "}");
    return 0;
}

static void verify_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);

    if (!dsh_json_bool(tree, "ok", false)) {
        dsh_buf_printf(text, "%s\n", dsh_json_string(tree, "message", ""));
        return;
    }
    dsh_buf_printf(text, "The chain is intact: %ld records.\nhead  %s\nkey   %s\n",
                   dsh_json_int(tree, "records", 0), dsh_json_string(tree, "head", "none"),
                   dsh_json_string(tree, "key", "none"));
    DSH_JSON_EACH(item, dsh_json_get(tree, "not_checked"))
        dsh_buf_printf(text, "Not checked: %s.\n", item->valuestring);
}

const dsh_command_v1 verify_command = {
    .name = "audit verify",
    .summary = "Check that no audit record was edited, removed or reordered",
    .args_schema = DSH_JSON({"properties": {
        "file": {"type": "string", "description": "Another chain's current file"},
        "key": {"type": "string", "pattern": "^[0-9a-fA-F]{64}$",
                "description": "The public key that the collector has seen, in hex"},
        "head": {"type": "string", "pattern": "^[0-9a-fA-F]{64}$",
                 "description": "The hash of the newest record that the collector has"},
        "from": {"type": "integer", "minimum": 1,
                 "description": "The first record, if earlier files were archived"}}}),
                 .positional = DSH_LIST("file"), .flags = DSH_COMMAND_SHELL_ONLY, .run = verify_run,
                 .render = verify_render,
};
