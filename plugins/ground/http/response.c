/* A response's body goes to the caller in the same way from a server and from a site. */
#include "http.h"

int response_take(dsh_http_response *response, const dsh_http_request *request, dsh_str bytes,
                  dsh_error *err)
{
    if (request->on_data && response->status / 100 == 2)
        return request->on_data(request->data, response, bytes, err);
    if (response->body.len + bytes.len > request->max_bytes)
        return dsh_fail(err, "too_large", "the response is larger than the limit of %zu bytes",
                        request->max_bytes);
    dsh_buf_add(&response->body, bytes);
    return 0;
}
