/* What every front end shows in the same way. */
#ifndef DSHLIB_FRONT_H
#define DSHLIB_FRONT_H

#include <dsh/plugin.h>
#include <dsh/view.h>
#include <dshlib/json.h>

/* 2 for bad usage or config, 3 for a denial, 130 for a cancel, and otherwise 1. */
int dsh_exit_code(const dsh_error *err);

/* A first word that no command could be named, since it has a space or is not ASCII. Like an
 * option, it belongs to the default command. */
static inline bool dsh_word_is_prose(const char *word)
{
    return strpbrk(word, " \t\n") || !g_str_is_ascii(word);
}

/* Appends a short line that says what a call is about: its first text argument, or command line. */
void dsh_call_subject(dsh_str args, dsh_buf *line);

/* Appends the start of a text's first line, and "…" if there is more. */
void dsh_text_one_line(dsh_str text, dsh_buf *line);

/* Registers how tools look. The faces must outlive the row. */
int dsh_ctx_add_faces(dsh_ctx *ctx, const dsh_tool_face_v1 *faces, size_t count, dsh_error *err);

/* Appends one of our messages. Where a workbench is running, each `dshc COMMAND` in it that can be
 * typed there becomes `/COMMAND`. */
void dsh_advice_for_workbench(dsh_ctx *ctx, const char *message, dsh_buf *text);

/* What the data of an llm/retry event says, to be freed with g_free. */
char *dsh_retry_text(const cJSON *retry);

/* Some clients allow everything by themselves. No person reads an ask and answers it within
 * DSH_ASK_GRACE_MS, so this says whether an answer that arrives now can be a person's. */
bool dsh_ask_had_time(int64_t shown_at_ms);
/* Appends the answer to an approval's request for which a client has chosen `choice`. An allowance
 * that is no person's counts as --yes does, so for an ask that needs one this returns false. */
bool dsh_approval_answer(const cJSON *request, const char *choice, bool by_person, dsh_buf *json);

/* When and where an item of `session list` was last worked on, to be freed with g_free. */
char *dsh_session_caption(const cJSON *summary);

/* The item of a menu that is `step` places from the chosen one, going round. If none is chosen, any
 * step but 0 leads to the first. */
const cJSON *dsh_menu_step(const cJSON *items, int step);

/* Adds an elicitation's `message` and `requestedSchema`, for an ask's questions, to an
 * open object. */
void dsh_form_write(const cJSON *questions, dsh_buf *params);
/* Appends the ask's answer, given the elicitation's result. */
void dsh_form_read(const cJSON *questions, const cJSON *reply, dsh_buf *json);

#endif
