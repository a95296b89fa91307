/* An extension of dsh/llm.h, for providers whose replies carry data that must come back to them,
 * such as a signature or encrypted reasoning.
 *
 * A reply's blocks keep the order in which they arrived, and each may have a member `opaque`. It
 * is logged, and `encode` gets it back only in the row whose reply it was. */
#ifndef DSH_LLM_BLOCKS_H
#define DSH_LLM_BLOCKS_H

#include <dsh/llm.h>

/* Offered by the row that provides DSH_LLM_V1. A provider lists it in `uses`. */
#define DSH_LLM_BLOCKS_V1 "dsh.llm-blocks/1"
typedef struct dsh_llm_blocks_v1 dsh_llm_blocks_v1;
struct dsh_llm_blocks_v1 {
    /* Ends the newest block of the stream's reply, and gives it `opaque`, which is JSON. `type` is
     * "text", "reasoning" or "tool-call". If the newest block has ended or is of another type, an
     * empty text or reasoning block is added first. */
    void (*end)(const dsh_llm_blocks_v1 *self, dsh_llm_stream *stream, const char *type,
                dsh_str opaque);
};

#endif
