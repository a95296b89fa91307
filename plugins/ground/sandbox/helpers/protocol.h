/* What the plugin and its helper programs agree on. */
#ifndef SANDBOX_PROTOCOL_H
#define SANDBOX_PROTOCOL_H

/* In every view. It lies in the sandbox's own /dev, which no grant can cover. */
#define OWN_DIR "/dev/dshc"
#define OWN_GIT OWN_DIR "/git"       /* the private git directory */
#define OWN_ORIGIN OWN_DIR "/origin" /* the real one, read-only */
#define OWN_SPARE OWN_DIR "/spare"   /* an empty folder for dshc-enter's own use */

/* A helper is given its namespaces as consecutive descriptors. Root has no user namespace. */
enum {
    NAMESPACE_NET,
    NAMESPACE_USER,
};

/* The keeper of a machine sends its pid, and then answers each of these with a socket. */
struct socket_request {
    int domain, type, protocol;
};

/* A step changes the mounts of one command. It is four fields, each ended by a NUL: its kind, the
 * inode that its path must have (or 0), its path, and its source (or nothing). */
enum step_kind {
    STEP_PIN = 'p',         /* a mount point cannot be renamed */
    STEP_FREEZE = 'f',      /* read-only */
    STEP_HIDE = 'h',        /* an empty folder, or a device that cannot be opened */
    STEP_REOPEN_READ = 'r', /* as the view has it, below an earlier step */
    STEP_REOPEN_WRITE = 'w',
    STEP_BIND_READ = 'b', /* the source, as it is by then */
    STEP_BIND_WRITE = 'B',
    STEP_SCRATCH = 's', /* what is written there goes with the command */
};

#endif
