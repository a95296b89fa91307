/* What a command sends to the proxy: a host that parses has one form, and a hello has one name. */
#include "fuzz.h"
#include "names.h"
#include <dshlib/net.h>

static void check_host(const char *text)
{
    dsh_host host, again;

    if (!text || dsh_host_parse(text, &host, NULL) < 0)
        return;
    g_autofree char *written = dsh_host_text(&host);

    g_assert(dsh_host_parse(written, &again, NULL) == 0 && dsh_same(host.name, again.name) &&
             host.port == again.port);
}

void fuzz(dsh_str input)
{
    g_autofree char *host = names_of_request(input);
    DSH_BUF(name);

    if (names_of_hello(input, &name) > 0)
        g_assert(strlen(name.ptr) == name.len);
    check_host(name.ptr);
    check_host(host);
}
