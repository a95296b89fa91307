/* All that other threads need of the sockets' thread. */
#include "gateway.h"
#include <libwebsockets.h>

size_t server_header_room(void)
{
    return LWS_PRE;
}

void server_wake(struct gateway *gateway)
{
    if (gateway->server)
        lws_cancel_service(gateway->server);
}
