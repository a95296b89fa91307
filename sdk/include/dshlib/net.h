/* The rules on hosts and addresses, for whatever reaches the network on a model's behalf. Check the
 * name against the grants, only then resolve it, and dial an address that has passed. */
#ifndef DSHLIB_NET_H
#define DSHLIB_NET_H

#include <dshlib/json.h>
#include <sys/socket.h>

#define DSH_HOST_RESOURCE "net:host:"

/* A host as grants name it: NAME, *.NAME or an address, with or without a port. */
typedef struct dsh_host {
    char name[256]; /* in lower case; an IPv6 address has no brackets */
    int port;       /* 0 if it names none */
} dsh_host;

/* An address is taken only in its usual form, so that no rule on it can be passed by another.
 * Code: invalid_arguments. */
int dsh_host_parse(const char *text, dsh_host *host, dsh_error *err);
/* The text that parses to it. To be freed. */
char *dsh_host_text(const dsh_host *host);

typedef enum dsh_host_match {
    DSH_HOST_UNGRANTED,
    DSH_HOST_BY_WILDCARD,
    DSH_HOST_BY_NAME,
} dsh_host_match;

/* How an array of grants covers a host. One without a port stands for ports 80 and 443. */
dsh_host_match dsh_hosts_match(const cJSON *grants, const dsh_host *host);

typedef enum dsh_address_kind {
    DSH_ADDRESS_PUBLIC,
    DSH_ADDRESS_PRIVATE,
    DSH_ADDRESS_CLOSED, /* loopback, link-local, a cloud's metadata service, or no single host */
} dsh_address_kind;

/* An IPv6 address that carries an IPv4 one is judged as that. */
dsh_address_kind dsh_address_judge(const struct sockaddr *address);
/* The same for a name that is an address. Any other is public, apart from localhost's. */
dsh_address_kind dsh_host_judge(const dsh_host *host);
/* Whether an address, as text, lies in a range such as 10.0.0.0/8, or is that one address. */
bool dsh_address_in_range(const char *address, const char *range);
/* Whether an address that `name` led to may be dialled. Code: DSH_E_DENIED. */
int dsh_address_check(const struct sockaddr *address, const char *name, dsh_host_match match,
                      dsh_error *err);

/* Marks a port of this machine as a gateway's, which no grant opens, for every process to see. The
 * mark lasts until the returned descriptor is closed. */
int dsh_gateway_mark(int port);
bool dsh_gateway_has_port(int port);

#endif
