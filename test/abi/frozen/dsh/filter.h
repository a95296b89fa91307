/* Text filters. Text from outside the model passes them before it is logged, spilled or cut. */
#ifndef DSH_FILTER_H
#define DSH_FILTER_H

#include <dsh/base.h>

typedef enum dsh_text_source {
    DSH_TEXT_MESSAGE,   /* typed, attached, or read from an instruction file */
    DSH_TEXT_RESULT,    /* a tool's output or error */
    DSH_TEXT_ARGUMENTS, /* the copy of a call's arguments that is logged or shown; never block it */
} dsh_text_source;

/* What a filter puts in place of a secret starts with this, and ends with "]". */
#define DSH_REDACTED_PREFIX "[REDACTED:"

/* Point, without keys. Only a critical plugin should register. */
#define DSH_TEXT_FILTER_V1 "dsh.text-filter/1"
typedef struct dsh_text_filter_v1 {
    /* Returns 0 to pass `text` as it is, or 1 after appending a redacted copy to `redacted`.
     * Failing blocks the text. `key` names the JSON member whose value it is, or is empty. */
    int (*filter)(void *data, dsh_text_source source, dsh_str key, dsh_str text, dsh_buf *redacted,
                  dsh_error *err);
} dsh_text_filter_v1;

#endif
