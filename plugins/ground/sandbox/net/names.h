/* The host that a client's first bytes ask for. Many sites share one address, so the name in them,
 * and not the address, decides which one answers. */
#ifndef SANDBOX_NET_NAMES_H
#define SANDBOX_NET_NAMES_H

#include <dshlib.h>

bool names_is_tls(dsh_str bytes);
/* Appends the server name of a ClientHello, if it has one. Returns 0 while more bytes are needed,
 * 1 once it is whole, and -1 if it is malformed. */
int names_of_hello(dsh_str bytes, dsh_buf *name);
/* The value of the one Host in the head of an HTTP request, to be freed; NULL if there are none or
 * several. */
char *names_of_request(dsh_str head);

#endif
