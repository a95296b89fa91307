/* Any bytes as a session log: it is refused, or it can be repaired, shown and encoded. */
#include "fuzz.h"
#include <dsh/transcript.h>

#define ID "11111111-1111-4111-8111-111111111111"

static int encode(void *ctx, const dsh_event *event, dsh_error *err)
{
    const dsh_llm_v1 *llm = fuzz_service(ctx, DSH_LLM_V1);
    dsh_model model;
    DSH_BUF(encoded);

    dsh_message_tokens(dsh_event_message(event));
    return llm->select(llm, NULL, "chat", &model, err)
               ?: llm->encode(llm, &model, dsh_event_message(event), &encoded, err);
}

void fuzz(dsh_str input)
{
    dsh_ctx *ctx = fuzz_host(
        "- insert: [{id: sessions, name: sessions}, {id: shown, name: transcript},"
        " {id: llm, name: llm}, {id: http, name: http}, {id: keys, name: credentials},"
        " {id: chat, name: llm-chat, config: {base_url: 'http://127.0.0.1:9', model: m}}]");
    const dsh_sessions_v1 *sessions = fuzz_service(ctx, DSH_SESSIONS_V1);
    const dsh_transcript_v1 *transcript = fuzz_service(ctx, DSH_TRANSCRIPT_V1);
    g_autofree char *folder = g_build_filename(fuzz_home(), "sessions", NULL);
    g_autofree char *path = g_build_filename(folder, ID ".jsonl", NULL);
    dsh_error err;
    DSH_BUF(json);

    dsh_dir_remove(folder, NULL);
    g_mkdir_with_parents(folder, 0700);
    g_file_set_contents_full(path, input.ptr, (gssize)input.len, G_FILE_SET_CONTENTS_NONE, 0600,
                             NULL);
    g_autoptr(dsh_session) session = sessions->open(sessions, ID, true, &err);

    if (!session)
        return;
    dsh_session_history(session, encode, ctx, &err);
    dsh_jsonf(&json, "[");
    transcript->summary(transcript, session, &json);
    g_assert(transcript->page(transcript, session, DSH_SEQ_END, 100, 1 << 20, &json, &err) == 0);
    g_assert(transcript->stats(transcript, session, &json, &err) == 0);
    dsh_jsonf(&json, "]");
    g_assert(dsh_json_check(json.str, &err) == 0);
}
