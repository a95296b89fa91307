/* A fuzz target is one file with one function. libFuzzer or replay.c calls it. */
#ifndef FUZZ_H
#define FUZZ_H

#include <dshlib.h>

/* `input` is followed by a NUL. */
void fuzz(dsh_str input);

/* The input as text that has passed the gate would be: valid UTF-8, up to its first NUL. */
#define FUZZ_TEXT(name, input) g_autofree char *name = g_utf8_make_valid((input).ptr, -1)

/* A temporary folder, which is the home of the host below. */
const char *fuzz_home(void);
/* The context of a host whose profile is this layer. It starts at the first call, and stays. */
dsh_ctx *fuzz_host(const char *layer);
const void *fuzz_service(dsh_ctx *ctx, const char *id);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
