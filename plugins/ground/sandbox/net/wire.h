/* Sockets that do not block, and waits on them that a token ends. */
#ifndef SANDBOX_NET_WIRE_H
#define SANDBOX_NET_WIRE_H

#include "keeper.h"
#include <dshlib/net.h>

/* These two take a keeper for its machine's loopback, or NULL for the real one, and return a
 * descriptor or -1. A port of 0 picks a free one. */
int wire_listen(struct keeper *keeper, int family, int port);
int wire_dial_loopback(struct keeper *keeper, int port, dsh_cancel *cancel);
int wire_port(int listener);
/* [blocks] Fails with errno set. */
int wire_dial(const struct sockaddr *address, socklen_t size, dsh_cancel *cancel);

/* [blocks] Appends what has come, once something has. False at the end, or after half a minute. */
bool wire_receive(int fd, dsh_buf *bytes, dsh_cancel *cancel);
/* [blocks] Receives until `bytes` has the whole head of an HTTP message, and returns its length; 0
 * if that does not come. */
size_t wire_receive_head(int fd, dsh_buf *bytes, dsh_cancel *cancel);
/* [blocks] */
bool wire_send(int fd, dsh_str bytes, dsh_cancel *cancel);

/* Moves what may go on from `held` to `passed`. Returns true if all later bytes can pass unseen. */
typedef bool wire_edit(dsh_buf *held, dsh_buf *passed);
/* [blocks] Passes bytes both ways until both have ended, or either has failed. `edit`, if given,
 * sees the server's first bytes. */
void wire_relay(int client, int server, wire_edit *edit, dsh_cancel *cancel);

#endif
