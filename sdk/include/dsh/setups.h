/* Setups: a session's system prompt, tool allowlist and step budget. */
#ifndef DSH_SETUPS_H
#define DSH_SETUPS_H

#include <dsh/sessions.h>

#define DSH_SETUPS_V1 "dsh.setups/1"
typedef struct dsh_setups_v1 dsh_setups_v1;
struct dsh_setups_v1 {
    /* Appends the setup in force: {id, name, system_prompt?, enabled_tools?, read_only?,
     * max_steps?}. It is the one in the session's last setup/selected {id}, else the default
     * that the session began with. */
    void (*current)(const dsh_setups_v1 *self, dsh_session *session, dsh_buf *json);
};

#endif
