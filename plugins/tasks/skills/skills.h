/* Skills, and the command files of Claude Code, which are skills of one file. */
#ifndef SKILLS_H
#define SKILLS_H

#include <dshlib.h>
#include <dshlib/space.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.:"
/* The tool's caller when the user has typed /NAME. */
#define CALLER_SLASH "slash"

enum {
    MAX_FILE_BYTES = 256 << 10
};

struct skills {
    dsh_ctx *ctx;
    const dsh_spaces_v1 *spaces;
    dsh_projection *known;
};

/* matter.c: the settings between two lines of --- at the top of a file. */

/* Returns where the body starts. `matter` is empty if the file has none. */
const char *matter_split(const char *text, dsh_str *matter);
/* A key's value on one line, to be freed; empty if it has none. `strict` is the whole as YAML
 * reads it, or NULL. */
char *matter_value(dsh_str matter, const cJSON *strict, const char *key);
/* The same for words that a person reads, in which an unquoted # starts no comment. */
char *matter_prose(dsh_str matter, const cJSON *strict, const char *key);

/* find.c */

/* What one look at the folders found. */
struct finds {
    const struct skills *skills;
    dsh_session *session;
    /* By name: {name, description, argument_hint, for_model, for_user, is_folder,
     * path, confine?} */
    cJSON *found;
    cJSON *problems;
};

struct finds finds_gather(const struct skills *skills, dsh_session *session, const char *root);
void finds_clear(struct finds *finds);
#define FINDS(name, ...) DSH_CLEANUP(finds_clear) struct finds name = finds_gather(__VA_ARGS__)

/* slash.c */

/* [start] Makes /NAME ARGUMENTS run a skill. */
void slash_listen(struct skills *skills);

#endif
