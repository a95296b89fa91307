#include "moved.h"
#include <fcntl.h>
#include <time.h>

static int64_t nanoseconds(int64_t seconds, int64_t rest)
{
    return seconds * 1000000000 + rest;
}

/* Files get their times from the coarse clock, so by any other a new one could seem older. */
void origins_begin(struct origins *origins, int64_t turn)
{
    struct timespec now;

    if (origins->turn == turn)
        return;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    origins->turn = turn;
    origins->began_ns = nanoseconds(now.tv_sec, now.tv_nsec);
    g_hash_table_remove_all(origins->inodes);
}

static bool brings_a_file(const struct change *change)
{
    return change->after.mode && !S_ISDIR(change->after.mode) && change->after.offset != NOT_KEPT &&
           change->before.offset != NOT_KEPT &&
           !version_same_bytes(&change->before, &change->after);
}

/* A file with another name is not the only copy. Where a file system keeps no time of birth, that
 * of the last write stands in, which errs towards sparing an unpacked file. */
bool origins_is_move(const struct origins *origins, int root, const struct change *change)
{
    struct statx info;

    if (!brings_a_file(change) ||
        statx(root, change->path, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, &info) < 0)
        return false;
    struct statx_timestamp born = info.stx_mask & STATX_BTIME ? info.stx_btime : info.stx_mtime;

    return info.stx_nlink == 1 && nanoseconds(born.tv_sec, born.tv_nsec) < origins->began_ns &&
           !g_hash_table_contains(origins->inodes, &info.stx_ino);
}

/* Whether it was renamed from a path that the store no longer has the bytes for. */
static bool has_lost_its_source(const struct store *store, GHashTable *deletions,
                                const struct change *change)
{
    const struct change *source = g_hash_table_lookup(deletions, change->after.hash);
    DSH_BUF(bytes);

    return source && !change->before.mode && !dsh_same(source->path, change->path) &&
           brings_a_file(change) && !store_fetch(store, &source->before, &bytes);
}

struct changes *moved_spare(dsh_op *op, const struct store *store, const struct changes *changes,
                            dsh_names *unrestored)
{
    struct changes *rest = dsh_op_vector(op, struct changes);
    g_autoptr(GHashTable) deletions = g_hash_table_new(g_int64_hash, g_int64_equal);

    DSH_EACH(change, changes)
        if (change->before.size && !change->after.mode)
            g_hash_table_insert(deletions, change->before.hash, change);
    DSH_EACH(change, changes) {
        if (!change->is_move && !has_lost_its_source(store, deletions, change)) {
            DSH_PUSH(rest, *change);
            continue;
        }
        const char *path = change->path;

        /* What it replaced needs the name back. */
        if (change->before.mode) {
            path = dsh_op_printf(op, "%s.moved", path);
            DSH_PUSH(rest, *change);
            DSH_PUSH(rest, (struct change){path, .before = change->after});
        }
        dsh_names_add(
            unrestored,
            dsh_op_printf(op, "%s (it stays, as it was moved from where undo cannot put it back)",
                          path));
    }
    return rest;
}
