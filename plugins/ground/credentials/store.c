/* The file: {"version": 1, "keys": {NAME: value}}. It is read as slices, since a tree would leave
 * copies that nothing wipes. */
#include "credentials.h"

enum {
    FORMAT_VERSION = 1,
    MAX_FILE_BYTES = 1 << 20,
};

void secret_free(char *secret)
{
    if (secret)
        explicit_bzero(secret, strlen(secret));
    g_free(secret);
}

void store_mask(const struct credentials *credentials, const dsh_masking_v1 *masking)
{
    for (dsh_json_walk walk = {.rest = credentials->stored}; dsh_json_next(&walk);) {
        g_autofree char *name = g_strndup(walk.key.ptr, walk.key.len);
        char *secret = dsh_json_unquote(walk.value);

        masking->add(masking, name, dsh_str_of(secret));
        secret_free(secret);
    }
}

static int check_keys(dsh_str file, dsh_str keys, dsh_error *err)
{
    for (dsh_json_walk walk = {.rest = keys}; dsh_json_next(&walk);)
        if (*walk.value.ptr != '"')
            return dsh_fail(err, DSH_E_CONFIG, "%d: a key must be a string",
                            dsh_text_line_at(file, (size_t)(walk.value.ptr - file.ptr)));
    return 0;
}

/* A message starts with the line number. */
static int store_parse(struct credentials *credentials, dsh_error *err)
{
    dsh_str text = credentials->file.str;

    if (!dsh_text_trim(text).len)
        return 0;
    if (dsh_json_check(text, err) < 0)
        return -1;
    dsh_str version = dsh_json_member(text, "version"), keys = dsh_json_member(text, "keys");

    if (!dsh_str_is(version, "1") || *keys.ptr != '{')
        return dsh_fail(err, DSH_E_CONFIG,
                        "%d: expected {\"version\": %d, \"keys\": {...}} (a later version needs a "
                        "newer dshc)",
                        dsh_json_line_of(text, "/version"), FORMAT_VERSION);
    if (check_keys(text, keys, err) < 0)
        return -1;
    credentials->stored = keys;
    return 0;
}

int store_refresh(struct credentials *credentials, dsh_error *err)
{
    dsh_error failure;

    if (!dsh_file_changed(credentials->path, &credentials->stamp) && credentials->loaded)
        return 0;
    credentials->loaded = credentials->collected = false;
    credentials->stored = dsh_str_of("");
    dsh_buf_wipe(&credentials->file);
    if (credentials->stamp.inode) {
        /* Room for dsh_fd_read's last, empty read too, so that the buffer never moves. */
        dsh_buf_reserve(&credentials->file,
                        2 * (size_t)MIN(credentials->stamp.size, MAX_FILE_BYTES) + 4096);
        if (dsh_file_read_text(credentials->path, MAX_FILE_BYTES, &credentials->file, err) < 0)
            return -1;
        if (store_parse(credentials, &failure) < 0)
            return dsh_fail(err, DSH_E_CONFIG,
                            "%s:%s; mend the file, or delete it and run `dshc auth set`",
                            credentials->path, failure.message);
    }
    credentials->loaded = true;
    return 0;
}

int store_write(struct credentials *credentials, const char *name, dsh_str secret, dsh_error *err)
{
    DSH_FD(lock) = dsh_file_lock(credentials->path, err);
    DSH_SECRET(value);
    DSH_SECRET(keys);
    DSH_SECRET(text);

    if (lock < 0)
        return -1;
    DSH_LOCK(&credentials->lock);

    credentials->loaded = false;
    if (store_refresh(credentials, err) < 0)
        return -1;
    if (!secret.len && !dsh_json_member(credentials->stored, name).len)
        return dsh_fail(err, "credential_missing",
                        "no key is stored as %s; `dshc auth status` lists the names", name);
    /* More than escapes and indentation can add, so that no buffer moves. */
    size_t room = 4 * (credentials->stored.len + secret.len) + 1024;

    dsh_buf_reserve(&value, room);
    dsh_buf_reserve(&keys, room);
    dsh_buf_reserve(&text, room);
    if (secret.len)
        dsh_json_quote(&value, secret);
    dsh_jsonf(&keys, "{'version':%d,'keys':", FORMAT_VERSION);
    dsh_json_with(&keys, credentials->stored, name, value.str);
    dsh_jsonf(&keys, "}");
    dsh_json_pretty(&text, keys.str);
    dsh_buf_putc(&text, '\n');
    if (text.len > MAX_FILE_BYTES)
        return dsh_fail(err, "too_large", "%s is full; remove a key first", credentials->path);
    credentials->loaded = false;
    return dsh_file_save(credentials->path, text.str, err);
}
