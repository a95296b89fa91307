#include "mounts.h"
#include "helpers/protocol.h"

struct builder {
    struct mounts *mounts;
    const struct plan *plan;
    GArray *shown;      /* the rules that the view mounts */
    GPtrArray *stepped; /* the paths that a step has closed */
};

static void add_options(struct mounts *mounts, const char *const *words)
{
    for (; *words; words++) {
        g_ptr_array_add(mounts->view, g_strdup(*words));
        dsh_git_add_field(&mounts->identity, *words);
    }
}

#define ADD(mounts, ...) add_options(mounts, DSH_LIST(__VA_ARGS__))

static void add_bind(struct mounts *mounts, const char *source, const char *path, enum mode mode)
{
    struct stat info = {0};

    lstat(source, &info);
    ADD(mounts, mode == MODE_WRITE ? "--bind" : "--ro-bind", source, path);
    dsh_buf_printf(&mounts->identity, "%lu:%lu", info.st_dev, info.st_ino);
}

static void add_step(struct mounts *mounts, enum step_kind kind, ino_t inode, const char *path,
                     const char *source)
{
    g_autofree char *number = g_strdup_printf("%lu", inode);

    dsh_git_add_field(&mounts->steps, (char[]){(char)kind, '\0'});
    dsh_git_add_field(&mounts->steps, number);
    dsh_git_add_field(&mounts->steps, path);
    dsh_git_add_field(&mounts->steps, source);
}

static void show(struct builder *builder, const struct rule *rule)
{
    if (rule->mode >= rules_mode(builder->shown, rule->path) ||
        !g_file_test(rule->path, G_FILE_TEST_EXISTS))
        return;
    add_bind(builder->mounts, rule->path, rule->path, rule->mode);
    g_array_append_vals(builder->shown, rule, 1);
}

/* The temporary folder is the commands' own, so nothing of ours can be put in it as a link. */
static void add_links(struct builder *builder, const char *user_home)
{
    DSH_JSON_EACH(link, dsh_json_get(builder->plan->reach, "links"))
        if (rules_mode(builder->shown, link->string) == MODE_HIDDEN &&
            (!dsh_path_within(link->string, "/tmp") ||
             (user_home && dsh_path_within(link->string, user_home))))
            ADD(builder->mounts, "--symlink", link->valuestring, link->string);
}

/* The home directory is there, empty but for what is shown, since many programs look for it. */
static const char *empty_home(const struct plan *plan)
{
    const char *user_home = plan_place(plan, "user_home");

    EACH_RULE(rule, plan->rules)
        if (rule->mode != MODE_HIDDEN && dsh_path_within(user_home, rule->path))
            return NULL;
    return dsh_path_within("/tmp", user_home) ? NULL : user_home;
}

static void build_view(struct builder *builder, const char *temp, const struct mirror *mirror)
{
    struct mounts *mounts = builder->mounts;
    const GArray *rules = builder->plan->rules;
    const char *user_home = empty_home(builder->plan);

    EACH_RULE(rule, rules)
        if (dsh_same(rule->path, "/"))
            show(builder, rule);
    bool shows_all = builder->shown->len;

    ADD(mounts, "--cap-drop", "ALL", "--bind", "/proc", "/proc", "--dev", "/dev");
    ADD(mounts, "--tmpfs", OWN_DIR);
    ADD(mounts, "--dir", OWN_ORIGIN);
    ADD(mounts, "--dir", OWN_SPARE);
    if (mirror)
        add_bind(mounts, mirror->own, OWN_GIT, MODE_WRITE);
    ADD(mounts, "--remount-ro", OWN_DIR);
    add_bind(mounts, temp, "/tmp", MODE_WRITE);
    if (shows_all)
        g_array_append_vals(builder->shown, &(struct rule){"/tmp", MODE_HIDDEN}, 1);
    if (user_home)
        ADD(mounts, "--tmpfs", user_home);
    EACH_RULE(rule, rules)
        show(builder, rule);
    add_links(builder, user_home);
    if (user_home)
        ADD(mounts, "--remount-ro", user_home);
    if (!shows_all)
        ADD(mounts, "--remount-ro", "/");
}

/* What the view and the steps so far make of a rule's path. */
static enum mode mode_so_far(const struct builder *builder, const struct rule *rule)
{
    g_autofree char *parent = g_path_get_dirname(rule->path);

    for (guint i = 0; i < builder->stepped->len; i++)
        if (dsh_path_within(rule->path, builder->stepped->pdata[i]))
            return plan_mode(builder->plan, parent);
    return rules_mode(builder->shown, rule->path);
}

/* Without these, moving a folder would take a protected path out from under its rule. */
static void pin_parents(struct builder *builder, const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    struct stat info;

    EACH_RULE(rule, builder->plan->rules)
        if (dsh_same(rule->path, parent))
            return;
    if (plan_mode(builder->plan, parent) != MODE_WRITE ||
        g_hash_table_contains(builder->mounts->held, parent) || lstat(parent, &info) < 0)
        return;
    pin_parents(builder, parent);
    add_step(builder->mounts, STEP_PIN, info.st_ino, parent, "");
    g_hash_table_insert(builder->mounts->held, g_steal_pointer(&parent),
                        GSIZE_TO_POINTER(info.st_ino));
}

static void add_rule_step(struct builder *builder, const struct rule *rule)
{
    enum mode now = mode_so_far(builder, rule);
    struct stat info;

    if (now == rule->mode)
        return;
    if (lstat(rule->path, &info) < 0) {
        if (rule->mode == MODE_HIDDEN)
            g_hash_table_insert(builder->mounts->held, g_strdup(rule->path), NULL);
        return;
    }
    if (now > rule->mode) {
        add_step(builder->mounts, rule->mode == MODE_WRITE ? STEP_REOPEN_WRITE : STEP_REOPEN_READ,
                 info.st_ino, rule->path, "");
        return;
    }
    pin_parents(builder, rule->path);
    add_step(builder->mounts, rule->mode == MODE_HIDDEN ? STEP_HIDE : STEP_FREEZE, info.st_ino,
             rule->path, "");
    g_ptr_array_add(builder->stepped, rule->path);
    g_hash_table_insert(builder->mounts->held, g_strdup(rule->path), GSIZE_TO_POINTER(info.st_ino));
}

static void add_git_steps(struct mounts *mounts, const struct plan *plan,
                          const struct mirror *mirror)
{
    add_step(mounts, STEP_BIND_READ, 0, OWN_ORIGIN, mirror->common_dir);
    add_step(mounts, STEP_BIND_WRITE, 0, mirror->git_dir, OWN_GIT);
    for (guint i = 0; i < mirror->borrowed->len; i += 2) {
        const char *real = mirror->borrowed->pdata[i + 1];
        g_autofree char *path = g_build_filename(mirror->git_dir, mirror->borrowed->pdata[i], NULL);
        g_autofree char *source =
            dsh_path_within(real, mirror->common_dir)
                ? g_strconcat(OWN_ORIGIN, real + strlen(mirror->common_dir), NULL)
                : g_strdup(real);

        if (!*real)
            add_step(mounts, STEP_FREEZE, 0, path, "");
        else if (plan_mode(plan, real) != MODE_HIDDEN)
            add_step(mounts, STEP_BIND_READ, 0, path, source);
    }
}

/* Husky writes its hooks anew at every `npm install`, which fails if it cannot. */
static void add_husky_step(struct mounts *mounts, const struct plan *plan)
{
    g_autofree char *path = g_build_filename(plan->root, ".husky/_", NULL);
    DSH_FD(root) = plan_mode(plan, path) == MODE_READ ? folder_open(plan->root) : -1;
    struct stat info;

    if (root >= 0 && plan_mode(plan, plan->root) == MODE_WRITE &&
        dsh_disk_make_folder(root, ".husky/_", 0) == 0 &&
        dsh_disk_stat(root, ".husky/_", &info) == 0 && S_ISDIR(info.st_mode))
        add_step(mounts, STEP_SCRATCH, info.st_ino, path, "");
}

void mounts_build(struct mounts *mounts, struct plan *plan, const char *temp,
                  const GPtrArray *frozen, const struct mirror *mirror)
{
    g_autoptr(GArray) shown = g_array_new(false, false, sizeof(struct rule));
    g_autoptr(GPtrArray) stepped = g_ptr_array_new();
    struct builder builder = {mounts, plan, shown, stepped};
    struct stat info;

    *mounts = (struct mounts){.view = g_ptr_array_new_with_free_func(g_free),
                              .held = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    build_view(&builder, temp, mirror);
    EACH_RULE(rule, plan->rules)
        add_rule_step(&builder, rule);
    for (guint i = 0; i < frozen->len; i++)
        if (lstat(frozen->pdata[i], &info) == 0)
            add_step(mounts, STEP_FREEZE, info.st_ino, frozen->pdata[i], "");
    add_husky_step(mounts, plan);
    if (mirror)
        add_git_steps(mounts, plan, mirror);
}

void mounts_clear(struct mounts *mounts)
{
    g_clear_pointer(&mounts->view, g_ptr_array_unref);
    g_clear_pointer(&mounts->held, g_hash_table_unref);
    dsh_buf_free(&mounts->identity);
    dsh_buf_free(&mounts->steps);
}

const char *mounts_fallen(const struct mounts *mounts)
{
    GHashTableIter each;
    struct stat info;

    if (!mounts->held)
        return NULL;
    g_hash_table_iter_init(&each, mounts->held);
    for (void *path, *inode; g_hash_table_iter_next(&each, &path, &inode);)
        if (lstat(path, &info) == 0 && info.st_ino != GPOINTER_TO_SIZE(inode))
            return path;
    return NULL;
}
