/* What the model is told besides the conversation. */
#ifndef DSH_PROMPT_H
#define DSH_PROMPT_H

#include <dsh/sessions.h>

/* Appends plain text, or nothing if it has nothing to say in this session. */
typedef struct dsh_prompt_part_v1 {
    void (*write)(void *data, dsh_session *session, dsh_buf *text);
} dsh_prompt_part_v1;

/* Point, keyed and ordered by a name such as "30-skills": a section of the system prompt, read once
 * a turn. A change costs the provider's whole prefix cache, so keep it stable. */
#define DSH_PROMPT_SECTION_V1 "dsh.prompt-section/1"

/* Point, keyed by a name: a fact that can change, read before every step, so keep it cheap. When
 * its text is not already the last said in the history, it is appended as a message. */
#define DSH_PROMPT_CONTEXT_V1 "dsh.prompt-context/1"

#define DSH_PROMPT_V1 "dsh.prompt/1"
typedef struct dsh_prompt_v1 dsh_prompt_v1;
struct dsh_prompt_v1 {
    int (*system)(const dsh_prompt_v1 *self, dsh_session *session, dsh_buf *text, dsh_error *err);
    /* Appends a message to the session for each fact that has changed. */
    int (*update_context)(const dsh_prompt_v1 *self, dsh_session *session, dsh_error *err);
};

#endif
