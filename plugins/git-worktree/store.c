#include "store.h"
#include <stdlib.h>
#include <sys/stat.h>

GChecksum *object_hash_begin(GChecksumType hash, const char *type, size_t size)
{
    GChecksum *sum = g_checksum_new(hash);
    char header[40];
    int length = snprintf(header, sizeof header, "%s %zu", type, size);

    g_checksum_update(sum, (const guchar *)header, length + 1);
    return sum;
}

struct store *store_new(const struct checkout *checkout)
{
    struct job *job = checkout->job;
    struct store *store = job_new(job, struct store);

    *store = (struct store){job, checkout, .trees = job_table(job), .unwritten = job_table(job)};
    store->empty = store_add_tree(store, job_array(job, sizeof(struct entry)));
    return store;
}

static int read_more(struct store *store, dsh_buf *answer)
{
    dsh_child *child = store->reader->child;
    int more = child->read(child, answer, store->job->cancel, store->job->err);

    if (more > 0)
        return 0;
    /* Its answers are out of step now. If it has ended, it says why. */
    struct git_process *reader = g_steal_pointer(&store->reader);

    if (more == 0 && git_finish(reader))
        return job_fail(store->job, "git_error", "git cat-file ended early");
    return -1;
}

/* Returns an object's size. If `bytes` is given, its content is appended. */
static int64_t ask(struct store *store, const char *id, dsh_buf *bytes)
{
    struct job *job = store->job;
    const char *order = job_printf(job, "%s %s\n", bytes ? "contents" : "info", id);
    DSH_BUF(answer);

    if (!store->reader)
        store->reader = git_start(
            store->checkout, &(struct git_call){.args = DSH_LIST("cat-file", "--batch-command")});
    if (!store->reader ||
        store->reader->child->write(store->reader->child, dsh_str_of(order), NULL, job->err) < 0)
        return -1;
    while (!memchr(answer.ptr, '\n', answer.len))
        if (read_more(store, &answer) < 0)
            return -1;
    size_t start = strcspn(answer.ptr, "\n") + 1;
    const char *last_word = memrchr(answer.ptr, ' ', start);

    if (!last_word || !g_ascii_isdigit(last_word[1]))
        return job_fail(job, "git_error", "the repository lacks the object %s", id);
    size_t size = strtoull(last_word + 1, NULL, 10);

    while (bytes && answer.len <= start + size)
        if (read_more(store, &answer) < 0)
            return -1;
    if (bytes)
        dsh_buf_add(bytes, (dsh_str){answer.ptr + start, size});
    return (int64_t)size;
}

int store_blob(struct store *store, const char *id, size_t max, dsh_buf *bytes)
{
    int64_t size = ask(store, id, NULL);

    if (size < 0 || (size_t)size > max)
        return size < 0 ? -1 : 0;
    return ask(store, id, bytes) < 0 ? -1 : 1;
}

const char *store_tree_of(struct store *store, const char *commit)
{
    DSH_BUF(text);

    if (!commit || ask(store, commit, &text) < 0)
        return NULL;
    if (!g_str_has_prefix(text.ptr, "tree "))
        return job_fail_null(store->job, "git_error", "%s is not a commit", commit);
    const char *id = text.ptr + strlen("tree ");

    return job_copy(store->job, (dsh_str){id, strcspn(id, "\n")});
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
    return ((guchar)a->name[at] ?: (a->leaf.mode == MODE_TREE) * '/') -
           ((guchar)b->name[at] ?: (b->leaf.mode == MODE_TREE) * '/');
}

static const char *to_hex(struct job *job, const guchar *bytes, size_t count)
{
    char hex[64];

    for (size_t i = 0; i < count; i++) {
        hex[2 * i] = "0123456789abcdef"[bytes[i] >> 4];
        hex[2 * i + 1] = "0123456789abcdef"[bytes[i] & 15];
    }
    return job_copy(job, (dsh_str){hex, 2 * count});
}

const GArray *store_tree(struct store *store, const char *id)
{
    GArray *entries = id ? g_hash_table_lookup(store->trees, id) : NULL;

    if (entries || !id)
        return entries;
    dsh_buf *raw = job_buf(store->job);
    size_t id_size = (size_t)g_checksum_type_get_length(store->checkout->hash);

    if (ask(store, id, raw) < 0)
        return NULL;
    entries = job_array(store->job, sizeof(struct entry));
    for (dsh_str rest = raw->str; rest.len;) {
        const char *field = git_next_field(&rest);
        char *name = NULL;
        unsigned mode = field ? strtoul(field, &name, 8) : 0;

        if (!mode || *name != ' ' || rest.len < id_size)
            return job_fail_null(store->job, "git_error", "the tree %s is damaged", id);
        if (S_ISREG(mode)) /* early versions of git stored more of the permissions */
            mode = mode & S_IXUSR ? MODE_PROGRAM : MODE_FILE;
        struct entry entry = {name + 1, {mode, to_hex(store->job, (guchar *)rest.ptr, id_size)}};

        g_array_append_val(entries, entry);
        rest = (dsh_str){rest.ptr + id_size, rest.len - id_size};
    }
    g_array_sort(entries, by_name);
    g_hash_table_insert(store->trees, (char *)job_copy(store->job, dsh_str_of(id)), entries);
    return entries;
}

const char *store_add_tree(struct store *store, GArray *entries)
{
    DSH_BUF(raw);

    g_array_sort(entries, in_git_order);
    EACH_ITEM(struct entry, entry, entries) {
        char mode[16];

        snprintf(mode, sizeof mode, "%o ", entry->leaf.mode);
        dsh_buf_puts(&raw, mode);
        git_add_field(&raw, entry->name);
        for (const char *hex = entry->leaf.id; *hex; hex += 2)
            dsh_buf_putc(&raw, g_ascii_xdigit_value(hex[0]) * 16 + g_ascii_xdigit_value(hex[1]));
    }
    g_autoptr(GChecksum) sum = object_hash_begin(store->checkout->hash, "tree", raw.len);

    g_checksum_update(sum, (guchar *)raw.ptr, (gssize)raw.len);
    const char *id = job_copy(store->job, dsh_str_of(g_checksum_get_string(sum)));

    g_array_sort(entries, by_name);
    if (!g_hash_table_contains(store->trees, id)) {
        g_hash_table_insert(store->trees, (char *)id, entries);
        g_hash_table_add(store->unwritten, (char *)id);
    }
    return id;
}

/* Lists a tree for `git mktree`, after those below it. */
static void list_unwritten(struct store *store, const char *id, dsh_buf *listing, dsh_buf *ids)
{
    if (!g_hash_table_remove(store->unwritten, id))
        return;
    const GArray *entries = g_hash_table_lookup(store->trees, id);

    EACH_ITEM(struct entry, entry, entries)
        if (entry->leaf.mode == MODE_TREE)
            list_unwritten(store, entry->leaf.id, listing, ids);
    EACH_ITEM(struct entry, entry, entries) {
        unsigned mode = entry->leaf.mode;
        const char *type = mode == MODE_TREE ? "tree" : mode == MODE_SUBMODULE ? "commit" : "blob";

        dsh_buf_printf(listing, "%o %s %s\t", mode, type, entry->leaf.id);
        git_add_field(listing, entry->name);
    }
    dsh_buf_putc(listing, '\0');
    dsh_buf_printf(ids, "%s\n", id);
}

int store_write(struct store *store, const char *const *ids)
{
    DSH_BUF(listing);
    DSH_BUF(expected);

    for (; *ids; ids++)
        list_unwritten(store, *ids, &listing, &expected);
    if (!listing.len)
        return 0;
    /* A partial clone need not have the blobs that a tree names. */
    const struct git_process *made =
        git_run(store->checkout, DSH_LIST("mktree", "-z", "--batch", "--missing"), listing.str);

    if (made && dsh_str_equal(made->out->str, expected.str))
        return 0;
    /* Nothing may take these trees for written. */
    for (dsh_str rest = expected.str, line; dsh_text_next_line(&rest, &line);)
        g_hash_table_add(store->unwritten, (char *)job_copy(store->job, line));
    return made ? job_fail(store->job, "git_error", "git mktree made other trees than expected")
                : -1;
}
