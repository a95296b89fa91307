/* dshc [--profile NAME] [--patch FILE]... [COMMAND]: starts the tree and hands it the command. */
#include "host.h"
#include "mend.h"
#include "roles.h"
#include <dsh/host.h>
#include <dshlib.h>
#include <dshlib/front.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    EXIT_CONFIG = 2,
    EXIT_INTERRUPTED = 130
};

struct interrupts {
    sigset_t signals;
    dsh_cancel *token;
};

/* Takes `--NAME VALUE` or `--NAME=VALUE` off the front of `*argv`. */
static const char *take_option(char ***argv, const char *name)
{
    const char *word = **argv, *value;

    if (!word || !g_str_has_prefix(word, name))
        return NULL;
    if (word[strlen(name)] == '=')
        value = word + strlen(name) + 1;
    else if (!word[strlen(name)])
        value = *++*argv;
    else
        return NULL;
    if (!value || !*value) {
        fprintf(stderr, "dshc: %s needs a value\n", name);
        _exit(EXIT_CONFIG);
    }
    ++*argv;
    return value;
}

static const char *env_or(const char *name, const char *fallback)
{
    const char *value = getenv(name);

    return value && *value ? value : fallback;
}

/* With links resolved as far as it exists, so that it can be compared with real paths. */
static char *resolve_path(const char *path)
{
    char *real = realpath(path, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);

    if (real || dsh_same(parent, path))
        return real ? real : g_strdup(path);
    g_autofree char *real_parent = resolve_path(parent);

    return g_build_filename(real_parent, name, NULL);
}

static char *find_home(void)
{
    g_autofree char *usual = g_build_filename(g_get_home_dir(), ".dshc", NULL);
    g_autofree char *absolute = g_canonicalize_filename(env_or("DSHC_HOME", usual), NULL);

    return resolve_path(absolute);
}

static char *find_prefix(void)
{
    g_autofree char *program = resolve_path("/proc/self/exe");

    return g_canonicalize_filename("../..", program);
}

static void prepare_process(void)
{
    struct rlimit files;

    /* A log must never be opened as a closed standard stream, and then be printed to. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            _exit(1);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = MAX(files.rlim_cur, MIN(files.rlim_max, 65536U));
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

/* The first signal cancels. A second Ctrl-C does not wait for that to finish. */
static void *watch_interrupts(void *data)
{
    const struct interrupts *interrupts = data;
    int number;

    sigwait(&interrupts->signals, &number);
    interrupts->token->fire(interrupts->token);
    while (sigwait(&interrupts->signals, &number) == 0 && number != SIGINT)
        continue;
    _exit(EXIT_INTERRUPTED);
}

static int report_no_main(dsh_ctx *ctx)
{
    DSH_ACQUIRE(dsh_host_v1, service, ctx, DSH_HOST_V1);
    DSH_BUF(json);

    if (service)
        service->describe(service, &json);
    g_autoptr(cJSON) tree = dsh_json_tree(json.str);

    DSH_JSON_EACH(problem, dsh_json_get(tree, "problems"))
        dsh_print_inert(stderr, "dshc: %s\n", problem->valuestring);
    fputs("dshc: no running row provides " DSH_MAIN_V1 ", so no command can run; the profile "
          "needs '- include: base', with its row 'commands' enabled\n",
          stderr);
    return EXIT_CONFIG;
}

static int run_command(dsh_ctx *ctx, char **argv, struct interrupts *interrupts)
{
    DSH_ACQUIRE(dsh_main_v1, entry, ctx, DSH_MAIN_V1);
    pthread_t watcher;

    if (!entry)
        return report_no_main(ctx);
    interrupts->token = ctx->stopping->child(ctx->stopping, NULL, 0);
    if (dsh_thread_start(&watcher, watch_interrupts, interrupts, NULL) == 0)
        pthread_detach(watcher);
    else
        pthread_sigmask(SIG_UNBLOCK, &interrupts->signals, NULL);
    return entry->run(entry, (const char *const *)argv, interrupts->token);
}

/* A first word that is prose, or an option without a role, belongs to the default command. */
static void choose_command(struct host_options *options, const char *word)
{
    const struct fold *fold = options->first_fold;
    bool is_named =
        word && !dsh_word_is_prose(word) && (*word != '-' || roles_has(fold, word, NULL));

    options->command = is_named ? word : options->default_command ?: "";
    if (!roles_has(fold, options->command, ROLE_MENDING))
        return;
    if (fold->lacks_profile)
        g_clear_pointer(&options->first_fold, fold_free);
    mend_begin(options);
}

int main(int argc, char **argv)
{
    static struct interrupts interrupts; /* its thread outlives this function */
    g_autofree char *prefix = find_prefix();
    g_autofree char *home = find_home();
    g_autofree const char **patches = g_new0(const char *, argc + 1);
    struct host_options options = {prefix, home, env_or("DSHC_PROFILE", "base"), patches,
                                   .managed = "/etc/dshc/managed.yml"};
    size_t patch_count = 0;
    dsh_error err;

    prepare_process();
    for (argv++; *argv;) {
        const char *value = take_option(&argv, "--profile");

        if (value)
            options.profile = value;
        else if ((value = take_option(&argv, "--patch")))
            patches[patch_count++] = value;
        else
            break;
    }
    if (dsh_same(*argv, "--version"))
        return puts("dshc " DSHC_VERSION) < 0;
    options.first_fold = fold_layers(&options, NULL, NULL);
    g_autofree char *default_command = g_strdup(roles_default_command(options.first_fold));

    options.default_command = default_command;
    choose_command(&options, *argv);

    /* Blocked before any plugin can start a thread, so that every thread inherits it. */
    sigemptyset(&interrupts.signals);
    sigaddset(&interrupts.signals, SIGINT);
    sigaddset(&interrupts.signals, SIGTERM);
    sigaddset(&interrupts.signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &interrupts.signals, NULL);

    struct host *host = host_start(&options, &err);

    if (!host) {
        dsh_print_inert(stderr, "dshc: %s\n", err.message);
        return EXIT_CONFIG;
    }
    int code = run_command(host_ctx(host), argv, &interrupts);

    host_stop(host);
    return code;
}
