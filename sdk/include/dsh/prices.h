/* What requests to a model cost. */
#ifndef DSH_PRICES_H
#define DSH_PRICES_H

#include <dsh/sessions.h>

#define DSH_PRICES_V1 "dsh.prices/1"
typedef struct dsh_prices_v1 dsh_prices_v1;
struct dsh_prices_v1 {
    /* Adds `cost` and `costText` for an assistant/message or llm/usage event to an open object, if
     * its model has a price. A session listener may call it. */
    void (*write_cost)(const dsh_prices_v1 *self, const dsh_event *event, dsh_buf *json);
};

#endif
