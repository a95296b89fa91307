#include "store.h"
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_ENCRYPTED_BYTES = 8 << 20
};

/* A checksum that has taken in an object's header, and wants its bytes. */
static GChecksum *object_hash_begin(dsh_git_checkout *checkout, const char *type, size_t size)
{
    GChecksum *sum = g_checksum_new(checkout_of(checkout)->hash);
    char header[40];
    int length = snprintf(header, sizeof header, "%s %zu", type, size);

    g_checksum_update(sum, (const guchar *)header, length + 1);
    return sum;
}

dsh_git_store *store_new(dsh_git_checkout *checkout, const dsh_git_store *functions)
{
    dsh_op *op = checkout->op;
    struct store *store = dsh_op_new(op, struct store);

    *store = (struct store){*functions, checkout, .trees = dsh_op_table(op),
                            .unwritten = dsh_op_table(op)};
    store->handle.op = op;
    store->handle.empty = store_add_tree(&store->handle, dsh_op_vector(op, struct entries));
    return &store->handle;
}

static int read_more(dsh_git_store *store, dsh_buf *answer)
{
    dsh_child *child = store_of(store)->reader->child;
    int more = child->read(child, answer, store->op->cancel, store->op->err);

    if (more > 0)
        return 0;
    /* Its answers are out of step now. If it has ended, it says why. */
    dsh_git_process *reader = g_steal_pointer(&store_of(store)->reader);

    if (more == 0 && dsh_git_finish(reader))
        return dsh_op_fail(store->op, "git_error", "git cat-file ended early");
    return -1;
}

/* Returns an object's size. If `bytes` is given, its content is appended. */
static int64_t ask(dsh_git_store *store, const char *id, dsh_buf *bytes)
{
    dsh_op *op = store->op;
    const char *order = dsh_op_printf(op, "%s %s\n", bytes ? "contents" : "info", id);
    dsh_git_process **reader = &store_of(store)->reader;
    DSH_BUF(answer);

    if (!*reader)
        *reader = dsh_git_start(store_of(store)->checkout, DSH_LIST("cat-file", "--batch-command"));
    if (!*reader || (*reader)->child->write((*reader)->child, dsh_str_of(order), NULL, op->err) < 0)
        return -1;
    while (!memchr(answer.ptr, '\n', answer.len))
        if (read_more(store, &answer) < 0)
            return -1;
    size_t start = strcspn(answer.ptr, "\n") + 1;
    const char *last_word = memrchr(answer.ptr, ' ', start);

    if (!last_word || !g_ascii_isdigit(last_word[1]))
        return dsh_op_fail(op, "git_error", "the repository lacks the object %s", id);
    size_t size = strtoull(last_word + 1, NULL, 10);

    while (bytes && answer.len <= start + size)
        if (read_more(store, &answer) < 0)
            return -1;
    if (bytes)
        dsh_buf_add(bytes, (dsh_str){answer.ptr + start, size});
    return (int64_t)size;
}

static bool is_encrypted(dsh_str bytes)
{
    static const char mark[] = "\0GITCRYPT";

    return bytes.len >= sizeof mark && memcmp(bytes.ptr, mark, sizeof mark) == 0;
}

int store_blob(dsh_git_store *store, const char *path, const char *id, size_t max, dsh_buf *bytes)
{
    int64_t size = ask(store, id, NULL);
    size_t start = bytes->len;

    if (size < 0 || (size_t)size > max)
        return size < 0 ? -1 : 0;
    if (ask(store, id, bytes) < 0)
        return -1;
    if (!path || !is_encrypted((dsh_str){bytes->ptr + start, (size_t)size}))
        return 1;
    const dsh_git_process *plain = dsh_git_run(
        store_of(store)->checkout,
        DSH_LIST("cat-file", "--filters", dsh_op_printf(store->op, "--path=%s", path), id),
        .flags = DSH_GIT_MAY_FAIL);

    if (plain && !plain->code) {
        dsh_buf_set_len(bytes, start);
        dsh_buf_add(bytes, plain->out->str);
    }
    return plain ? 1 : -1;
}

int store_is_encrypted(dsh_git_store *store, const char *id)
{
    DSH_BUF(bytes);

    return store_blob(store, NULL, id, MAX_ENCRYPTED_BYTES, &bytes) < 0 ? -1
                                                                        : is_encrypted(bytes.str);
}

const char *store_add_filtered(dsh_git_store *store, const char *path, dsh_str bytes)
{
    return dsh_git_line(dsh_git_run(store_of(store)->checkout,
                                    DSH_LIST("hash-object", "-w", "--stdin", "--path", path),
                                    bytes));
}

const char *store_add_blob(dsh_git_store *store, dsh_str bytes)
{
    return dsh_git_line(dsh_git_run(store_of(store)->checkout,
                                    DSH_LIST("hash-object", "-w", "--no-filters", "--stdin"),
                                    bytes));
}

const char *store_tree_of(dsh_git_store *store, const char *commit)
{
    DSH_BUF(text);

    if (!commit || ask(store, commit, &text) < 0)
        return NULL;
    if (!g_str_has_prefix(text.ptr, "tree "))
        return dsh_op_fail_null(store->op, "git_error", "%s is not a commit", commit);
    const char *id = text.ptr + strlen("tree ");

    return dsh_op_copy(store->op, (dsh_str){id, strcspn(id, "\n")});
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct entry *)a)->name, ((const struct entry *)b)->name);
}

/* Git sorts a folder as if its name ended in a slash. */
static int in_git_order(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    size_t at = 0;

    while (a->name[at] && a->name[at] == b->name[at])
        at++;
    return ((guchar)a->name[at] ?: (a->leaf.mode == DSH_GIT_TREE) * '/') -
           ((guchar)b->name[at] ?: (b->leaf.mode == DSH_GIT_TREE) * '/');
}

static void sort_entries(struct entries *entries, GCompareFunc order)
{
    if (entries->len)
        qsort(entries->items, entries->len, sizeof *entries->items, order);
}

static const char *to_hex(dsh_op *op, const guchar *bytes, size_t count)
{
    char hex[64];

    for (size_t i = 0; i < count; i++) {
        hex[2 * i] = "0123456789abcdef"[bytes[i] >> 4];
        hex[2 * i + 1] = "0123456789abcdef"[bytes[i] & 15];
    }
    return dsh_op_copy(op, (dsh_str){hex, 2 * count});
}

const struct entries *store_tree(dsh_git_store *store, const char *id)
{
    struct entries *entries = id ? g_hash_table_lookup(store_of(store)->trees, id) : NULL;

    if (entries || !id)
        return entries;
    dsh_buf *raw = dsh_op_buf(store->op);
    size_t id_size =
        (size_t)g_checksum_type_get_length(checkout_of(store_of(store)->checkout)->hash);

    if (ask(store, id, raw) < 0)
        return NULL;
    entries = dsh_op_vector(store->op, struct entries);
    for (dsh_str rest = raw->str; rest.len;) {
        const char *field = dsh_git_next_field(&rest);
        char *name = NULL;
        unsigned mode = field ? strtoul(field, &name, 8) : 0;

        if (!mode || *name != ' ' || rest.len < id_size)
            return dsh_op_fail_null(store->op, "git_error", "the tree %s is damaged", id);
        if (S_ISREG(mode)) /* early versions of git stored more of the permissions */
            mode = mode & S_IXUSR ? DSH_GIT_PROGRAM : DSH_GIT_FILE;
        struct entry entry = {name + 1, {mode, to_hex(store->op, (guchar *)rest.ptr, id_size)}};

        DSH_PUSH(entries, entry);
        rest = (dsh_str){rest.ptr + id_size, rest.len - id_size};
    }
    sort_entries(entries, by_name);
    g_hash_table_insert(store_of(store)->trees, (char *)dsh_op_copy(store->op, dsh_str_of(id)),
                        entries);
    return entries;
}

const char *store_add_tree(dsh_git_store *store, struct entries *entries)
{
    DSH_BUF(raw);

    sort_entries(entries, in_git_order);
    DSH_EACH(entry, entries) {
        char mode[16];

        snprintf(mode, sizeof mode, "%o ", entry->leaf.mode);
        dsh_buf_puts(&raw, mode);
        dsh_git_add_field(&raw, entry->name);
        for (const char *hex = entry->leaf.id; *hex; hex += 2)
            dsh_buf_putc(&raw, g_ascii_xdigit_value(hex[0]) * 16 + g_ascii_xdigit_value(hex[1]));
    }
    g_autoptr(GChecksum) sum = object_hash_begin(store_of(store)->checkout, "tree", raw.len);

    g_checksum_update(sum, (guchar *)raw.ptr, (gssize)raw.len);
    const char *id = dsh_op_copy(store->op, dsh_str_of(g_checksum_get_string(sum)));

    sort_entries(entries, by_name);
    if (!g_hash_table_contains(store_of(store)->trees, id)) {
        g_hash_table_insert(store_of(store)->trees, (char *)id, entries);
        g_hash_table_add(store_of(store)->unwritten, (char *)id);
    }
    return id;
}

/* Lists a tree for `git mktree`, after those below it. */
static void list_unwritten(dsh_git_store *store, const char *id, dsh_buf *listing, dsh_buf *ids)
{
    if (!g_hash_table_remove(store_of(store)->unwritten, id))
        return;
    const struct entries *entries = g_hash_table_lookup(store_of(store)->trees, id);

    DSH_EACH(entry, entries)
        if (entry->leaf.mode == DSH_GIT_TREE)
            list_unwritten(store, entry->leaf.id, listing, ids);
    DSH_EACH(entry, entries) {
        unsigned mode = entry->leaf.mode;
        const char *type = mode == DSH_GIT_TREE        ? "tree"
                           : mode == DSH_GIT_SUBMODULE ? "commit"
                                                       : "blob";

        dsh_buf_printf(listing, "%o %s %s\t", mode, type, entry->leaf.id);
        dsh_git_add_field(listing, entry->name);
    }
    dsh_buf_putc(listing, '\0');
    dsh_buf_printf(ids, "%s\n", id);
}

int store_write(dsh_git_store *store, const char *const *ids)
{
    DSH_BUF(listing);
    DSH_BUF(expected);

    for (; *ids; ids++)
        list_unwritten(store, *ids, &listing, &expected);
    if (!listing.len)
        return 0;
    /* A partial clone need not have the blobs that a tree names. */
    const dsh_git_process *made = dsh_git_run(
        store_of(store)->checkout, DSH_LIST("mktree", "-z", "--batch", "--missing"), listing.str);

    if (made && dsh_str_equal(made->out->str, expected.str))
        return 0;
    /* Nothing may take these trees for written. */
    for (dsh_str rest = expected.str, line; dsh_text_next_line(&rest, &line);)
        g_hash_table_add(store_of(store)->unwritten, (char *)dsh_op_copy(store->op, line));
    return made ? dsh_op_fail(store->op, "git_error", "git mktree made other trees than expected")
                : -1;
}

static int hash_content(int root, const char *path, mode_t mode, GChecksum *sum)
{
    char bytes[16 * PATH_MAX];
    ssize_t count = 0;

    if (S_ISLNK(mode) && (count = dsh_disk_read_link(root, path, bytes)) > 0)
        g_checksum_update(sum, (guchar *)bytes, count);
    if (!S_ISREG(mode))
        return count < 0 ? -1 : 0;
    DSH_FD(fd) = dsh_disk_open_at(root, path, O_RDONLY | O_NONBLOCK);

    if (fd < 0)
        return -1;
    while ((count = TEMP_FAILURE_RETRY(read(fd, bytes, sizeof bytes))) > 0)
        g_checksum_update(sum, (guchar *)bytes, count);
    return (int)count;
}

int disk_image(dsh_git_checkout *checkout, int root, const char *path, dsh_git_leaf *image)
{
    struct stat info;

    *image = (dsh_git_leaf){0};
    if (dsh_disk_stat(root, path, &info) < 0)
        return dsh_op_fail_errno(checkout->op, "cannot look at '%s'", path);
    if (!info.st_mode || S_ISDIR(info.st_mode))
        return 0;
    g_autoptr(GChecksum) sum = object_hash_begin(checkout, "blob", (size_t)info.st_size);

    if (hash_content(root, path, info.st_mode, sum) < 0)
        return dsh_op_fail_errno(checkout->op, "cannot read '%s'", path);
    *image = (dsh_git_leaf){info.st_mode,
                            dsh_op_copy(checkout->op, dsh_str_of(g_checksum_get_string(sum)))};
    return 0;
}
