/* Child processes. Everything that spawns goes through here.
 *
 * A child gets default signals, a session of its own without a terminal, and only the descriptors
 * and variables that its spec names. All that it starts ends with it, and with dshc. */
#ifndef DSH_PROCESS_H
#define DSH_PROCESS_H

#include <dsh/base.h>

enum {
    /* A stream without a pipe is /dev/null. */
    DSH_PROCESS_STDIN = 1,
    DSH_PROCESS_STDOUT = 2,
    DSH_PROCESS_STDERR = 4,
    DSH_PROCESS_MERGE = 8,        /* stderr goes where stdout does */
    DSH_PROCESS_INHERIT_ENV = 16, /* start from dshc's environment without its secrets */
    /* No supervisor, which saves an exec. For trusted programs that are short or end with their
     * input: stopping ends only the process group, and the death of dshc only closes the pipes. */
    DSH_PROCESS_LIGHT = 32,
};

typedef struct dsh_process_spec {
    const char *const *argv; /* ends in NULL; a first word without a slash goes through `find` */
    const char *const *env;  /* "NAME=VALUE" sets and "NAME" unsets; ends in NULL, or is NULL */
    const char *cwd;         /* NULL for "/" */
    const int *fds;          /* the child has these as 3, 4, ... */
    size_t fd_count;
    uint32_t flags;
    int64_t timeout_ms; /* counted from the call of `finish` or `run`; 0 for none */
    /* For sandboxes, or NULL: a command, with an absolute first word, that runs the words after it
     * in new namespaces. The supervisor goes inside, so signals and survivors are still seen. */
    const char *const *wrapper;
} dsh_process_spec;

typedef struct dsh_exit {
    int code;       /* -1 if a signal ended it */
    int signal;     /* 0 if it exited */
    bool timed_out; /* it was stopped at the spec's timeout */
    bool truncated; /* it was stopped, or its output dropped, at the reader's limit */
    bool survivors; /* it left processes running, which were stopped */
} dsh_exit;

/* Takes raw bytes from `stream`, which is 1 or 2. Returns false to stop the child. */
typedef bool dsh_output_sink(void *data, int stream, dsh_str bytes);

/* For one thread at a time, though others may use its pipes until `finish` or `release`. */
typedef struct dsh_child dsh_child;
struct dsh_child {
    int in, out, err; /* our ends of the pipes, non-blocking, or -1; never close them */
    int ended;        /* polls readable once the program has ended */

    /* [blocks] Writes all of `bytes`, and reads nothing meanwhile. */
    int (*write)(dsh_child *self, dsh_str bytes, dsh_cancel *cancel, dsh_error *err);
    /* [blocks] Appends what stdout has, once it has something. Returns 0 at its end, else 1. */
    int (*read)(dsh_child *self, dsh_buf *bytes, dsh_cancel *cancel, dsh_error *err);
    /* [blocks] At most once. Writes `input`, closes stdin, and gives all output to `sink` (or NULL)
     * until the program ends. Then nothing of its tree is left. It fails only if `cancel` (or NULL)
     * fires or the supervisor is lost, and fills in `exit` even then. */
    int (*finish)(dsh_child *self, dsh_str input, dsh_output_sink *sink, void *data,
                  dsh_cancel *cancel, dsh_exit *exit, dsh_error *err);
    /* [blocks] Stops what is left of the tree: SIGTERM, and SIGKILL half a second later. */
    void (*release)(dsh_child *self);
};

/* What `run` collects. Zero it, set the limit, and free both buffers. */
typedef struct dsh_process_output {
    size_t max_bytes; /* of each: more stdout stops the child, and more stderr is dropped */
    dsh_buf out, err; /* raw: neither filtered nor valid UTF-8 */
    dsh_exit exit;
} dsh_process_output;

#define DSH_PROCESS_V1 "dsh.process/1"
typedef struct dsh_process_v1 dsh_process_v1;
struct dsh_process_v1 {
    /* Codes: program_not_found, cwd_missing, wrapper_failed, io. */
    dsh_child *(*start)(const dsh_process_v1 *self, const dsh_process_spec *spec, dsh_error *err);
    /* [blocks] `start` with pipes, then `finish`. Success says nothing of the exit code. */
    int (*run)(const dsh_process_v1 *self, const dsh_process_spec *spec, dsh_str input,
               dsh_cancel *cancel, dsh_process_output *output, dsh_error *err);
    /* Appends the path of a program in dshc's PATH. It skips relative folders, and those below
     * `untrusted` (or NULL), where a tool could have put one. Code: program_not_found. */
    int (*find)(const dsh_process_v1 *self, const char *name, const char *untrusted, dsh_buf *path,
                dsh_error *err);
    /* Appends the environment that a spec gives, as NAME=VALUE with a NUL after each. */
    void (*environment)(const dsh_process_v1 *self, const dsh_process_spec *spec, dsh_buf *entries);
};

#endif
