#include "tips.h"

#define SYMBOLIC "ref: "

enum {
    MAX_DEPTH = 32
};

/* Other refs stay where they are: refs/dshc/ must be safe from commands, and refs/replace/ would
 * change what the user's commits show. */
static const char *const shared[] = {"refs/heads", "refs/tags", "refs/remotes", "refs/notes", NULL};

static bool is_shared(const char *name)
{
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at <= ' ')
            return false;
    for (const char *const *folder = shared; *folder; folder++)
        if (dsh_path_within(name, *folder) && !dsh_same(name, *folder))
            return !g_str_has_suffix(name, ".lock") && !strstr(name, "/.");
    return false;
}

static void add_tip(GHashTable *tips, const char *name, const char *id)
{
    if (id && is_shared(name) && is_object_id(id))
        g_hash_table_insert(tips, (char *)name, (char *)id);
}

static const char *first_line(const struct sides *sides, int side, const char *path)
{
    const dsh_buf *text = side_load(sides, side, path);

    return text && text->len
               ? dsh_op_copy(sides->op, (dsh_str){text->ptr, strcspn(text->ptr, "\r\n")})
               : NULL;
}

static void add_head(GHashTable *tips, const char *line)
{
    if (line && g_str_has_prefix(line, SYMBOLIC "refs/heads/") &&
        is_shared(line + strlen(SYMBOLIC)))
        g_hash_table_insert(tips, "HEAD", (char *)line + strlen(SYMBOLIC));
    else if (line && is_object_id(line))
        g_hash_table_insert(tips, "HEAD", (char *)line);
}

static void add_loose(const struct sides *sides, int side, GHashTable *tips, const char *path,
                      int depth)
{
    const dsh_names *names = depth < MAX_DEPTH ? dsh_disk_list(sides->op, side, path) : NULL;

    if (!names)
        add_tip(tips, path, first_line(sides, side, path));
    for (size_t i = 0; names && i < names->len; i++)
        add_loose(sides, side, tips, dsh_op_printf(sides->op, "%s/%s", path, names->items[i]),
                  depth + 1);
}

/* Lines of an id and a name, and then perhaps the top of a worktree. */
static void add_lines(const struct sides *sides, dsh_str text, GHashTable *tips,
                      GHashTable *elsewhere)
{
    for (dsh_str line; dsh_text_next_line(&text, &line);) {
        GStrv words = dsh_op_own(sides->op, g_strsplit(dsh_op_copy(sides->op, line), " ", 3),
                                 (GDestroyNotify)g_strfreev);

        if (!words[0] || !words[1])
            continue;
        if (!g_hash_table_contains(tips, words[1]))
            add_tip(tips, words[1], words[0]);
        if (elsewhere && words[2] && *words[2] && !dsh_same(words[2], sides->checkout->top))
            g_hash_table_add(elsewhere, words[1]);
    }
}

/* Loose ones first, as git does, so that a ref which is being packed is found in either place. */
GHashTable *tips_read(const struct sides *sides, int side)
{
    GHashTable *tips = dsh_op_table(sides->op);

    for (const char *const *folder = shared; *folder; folder++)
        add_loose(sides, side, tips, *folder, 0);
    const dsh_buf *packed = side_load(sides, side, "packed-refs");

    if (packed)
        add_lines(sides, packed->str, tips, NULL);
    add_head(tips, first_line(sides, side, "HEAD"));
    return tips;
}

/* Under reftable the file HEAD is only a stub. */
static const char *ask_head(const struct sides *sides)
{
    const char *branch = dsh_git_line(dsh_git_run(
        sides->checkout, DSH_LIST("symbolic-ref", "-q", "HEAD"), .flags = DSH_GIT_MAY_SAY_NO));

    if (branch && *branch)
        return dsh_op_printf(sides->op, SYMBOLIC "%s", branch);
    return dsh_git_line(dsh_git_run(sides->checkout, DSH_LIST("rev-parse", "HEAD")));
}

dsh_git_process *tips_start_real(const struct sides *sides)
{
    return dsh_git_start(sides->checkout,
                         DSH_LIST("for-each-ref",
                                  "--format=%(objectname) %(refname) %(worktreepath)", shared[0],
                                  shared[1], shared[2], shared[3]));
}

GHashTable *tips_read_real(const struct sides *sides, dsh_git_process *listing,
                           GHashTable *elsewhere)
{
    GHashTable *tips = dsh_op_table(sides->op);

    if (!dsh_git_finish(listing))
        return NULL;
    add_lines(sides, listing->out->str, tips, elsewhere);
    add_head(tips, file_exists(sides->common, "reftable") ? ask_head(sides)
                                                          : first_line(sides, sides->real, "HEAD"));
    const char *head = g_hash_table_lookup(tips, "HEAD");

    if (!head)
        return dsh_op_fail_null(sides->op, "git_error", "HEAD names no branch and no commit");
    g_hash_table_remove(elsewhere, head);
    return tips;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

dsh_names *tips_names(dsh_op *op, GHashTable *const *tables)
{
    GHashTable *seen = dsh_op_table(op);
    dsh_names *names = dsh_op_names(op);
    GHashTableIter each;

    for (; *tables; tables++) {
        g_hash_table_iter_init(&each, *tables);
        for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
            if (g_hash_table_add(seen, name))
                dsh_names_add(names, name);
    }
    if (names->len)
        qsort(names->items, names->len, sizeof *names->items, by_name);
    return names;
}

static bool tips_equal(GHashTable *a, GHashTable *b)
{
    GHashTableIter each;

    g_hash_table_iter_init(&each, a);
    for (void *name, *value; g_hash_table_iter_next(&each, &name, &value);)
        if (!dsh_same(value, g_hash_table_lookup(b, name)))
            return false;
    return g_hash_table_size(a) == g_hash_table_size(b);
}

int tips_write(const struct sides *sides, int side, GHashTable *old, GHashTable *tips)
{
    const dsh_names *names = tips_names(sides->op, (GHashTable *[]){old, tips, NULL});
    const char *head = g_hash_table_lookup(tips, "HEAD");
    dsh_buf *packed = dsh_op_buf(sides->op), *line = dsh_op_buf(sides->op);
    struct stat info;

    if (tips_equal(old, tips))
        return 0;
    DSH_EACH(name, names)
        if (!dsh_same(*name, "HEAD") && g_hash_table_contains(tips, *name))
            dsh_buf_printf(packed, "%s %s\n", (char *)g_hash_table_lookup(tips, *name), *name);
    if (side_store(sides, side, "packed-refs", packed) < 0)
        return -1;
    DSH_EACH(name, names)
        if (!dsh_same(*name, "HEAD") &&
            !dsh_same(g_hash_table_lookup(old, *name), g_hash_table_lookup(tips, *name)) &&
            dsh_disk_stat(side, *name, &info) == 0 && S_ISREG(info.st_mode))
            file_remove(side, *name);
    if (!head || dsh_same(head, g_hash_table_lookup(old, "HEAD")))
        return 0;
    dsh_buf_printf(line, "%s%s\n", is_object_id(head) ? "" : SYMBOLIC, head);
    return side_store(sides, side, "HEAD", line);
}
