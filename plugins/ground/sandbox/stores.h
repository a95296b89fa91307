/* Each space's own caches and package stores, and the settings that its tools get. */
#ifndef SANDBOX_STORES_H
#define SANDBOX_STORES_H

#include "plan.h"

/* Creates the space's cache, brings the settings in it up to date, and adds it to the plan. Adds
 * the variables that point tools at it to `env`. With `proxy_port` at 0 there is no proxy. */
int stores_prepare(const struct services *services, struct plan *plan, const char *temp,
                   int proxy_port, GStrvBuilder *env, dsh_error *err);

#endif
