#include "frame.h"
#include "../helpers/protocol.h"
#include "config.h"

#define SETTINGS "dshc-settings"

const char *const frame_borrowed[] = {"hooks", "modules", "git-crypt", NULL};

void frame_stamp(const struct sides *sides, struct stamp *stamp)
{
    stamp_add_each(stamp, sides->common, DSH_LIST("info/exclude", "info/attributes", "shallow"));
    stamp_add(stamp, sides->real, "info/sparse-checkout", STAMP_ITSELF);
}

static int store_text(const struct sides *sides, int side, const char *path, dsh_str text)
{
    return side_store(sides, side, path, &(dsh_buf){.str = text});
}

/* Written once, so that what commands add to it stays. */
static int write_config(const struct sides *sides, const dsh_names *settings)
{
    const char *format = git_settings_value(settings, "extensions.objectformat");
    DSH_BUF(text);

    if (file_exists(sides->own, "config"))
        return 0;
    config_write(&text, "core.repositoryformatversion", "1");
    config_write(&text, "core.bare", "false");
    config_write(&text, "lfs.repositoryformatversion", "0");
    if (format)
        config_write(&text, "extensions.objectformat", format);
    config_write(&text, "include.path", SETTINGS);
    if (side_store(sides, sides->base, "config", &text) < 0)
        return -1;
    return side_store(sides, sides->own, "config", &text);
}

static int write_settings(const struct sides *sides)
{
    const dsh_names *settings = sides->checkout->config(sides->checkout, ".");
    DSH_BUF(text);

    if (!settings || write_config(sides, settings) < 0)
        return -1;
    git_settings_filter(settings, &text);
    git_settings_name_lists(sides->checkout, settings, sides->watcher, &text);
    config_write(&text, "gc.auto", "0");
    config_write(&text, "maintenance.auto", "false");
    return side_store(sides, sides->own, SETTINGS, &text);
}

/* An untracked file that is hidden cannot be read, which would make `git add -A` fail. */
static int write_excluded(const struct sides *sides, const dsh_names *hidden)
{
    DSH_BUF(own);
    DSH_BUF(text);

    DSH_EACH(path, hidden) {
        dsh_buf_puts(&own, "\n/");
        for (const char *at = *path; *at; at++)
            dsh_buf_printf(&own, strchr("\\*?[ ", *at) ? "\\%c" : "%c", *at);
    }
    const dsh_buf *old = side_load(sides, sides->base, "hidden");

    file_load(sides->common, "info/exclude", &text);
    dsh_buf_printf(&text, "%s\n", own.ptr);
    if (side_store(sides, sides->own, "info/exclude", &text) < 0 ||
        side_store(sides, sides->base, "hidden", &own) < 0)
        return -1;
    return !side_same(old, &own);
}

static int copy_file(const struct sides *sides, int from, const char *path)
{
    return side_store(sides, sides->own, path, side_load(sides, from, path));
}

int frame_write(const struct sides *sides, const dsh_names *hidden)
{
    for (const char *const *folder = DSH_LIST("refs/heads", "refs/tags", "objects/pack"); *folder;
         folder++)
        if (folder_force(sides->own, *folder) < 0)
            return dsh_op_fail_errno(sides->op, "cannot create git's %s", *folder);
    /* Git LFS looks for its objects beside these too. */
    if (store_text(sides, sides->own, "objects/info/alternates",
                   dsh_str_of(OWN_ORIGIN "/objects\n")) < 0 ||
        write_settings(sides) < 0 || copy_file(sides, sides->common, "info/attributes") < 0 ||
        copy_file(sides, sides->common, "shallow") < 0 ||
        copy_file(sides, sides->real, "info/sparse-checkout") < 0)
        return -1;
    return write_excluded(sides, hidden);
}

static bool is_rebasing(int side)
{
    return file_exists(side, "rebase-merge") || file_exists(side, "rebase-apply") ||
           file_exists(side, "sequencer");
}

void frame_tell(const struct sides *sides)
{
    const dsh_buf *config = side_load(sides, sides->own, "config");

    if (config && !side_same(config, side_load(sides, sides->base, "config"))) {
        side_store(sides, sides->base, "config", config);
        tell(sides->watcher, "git: the change to the config holds only inside the sandbox. To "
                             "change the user's, repeat it with escalate.");
    }
    if (is_rebasing(sides->own))
        tell(sides->watcher,
             "git: a rebase or a series of picks is under way that only the sandbox "
             "knows of. Continue or abort it with a further command.");
    else if (is_rebasing(sides->real))
        tell(sides->watcher,
             "git: the user has a rebase or a series of picks under way, which only "
             "they, or a command with escalate, can continue.");
}
