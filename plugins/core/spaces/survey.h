/* Keeps track of the repositories, sockets and .env files below some folders. */
#ifndef SPACES_SURVEY_H
#define SPACES_SURVEY_H

#include <dsh/reach.h>
#include <dshlib.h>

/* [start] Freed when the row unloads. */
struct surveys *surveys_new(dsh_ctx *ctx);
/* [blocks] No lock is held during a visit. */
void surveys_visit(struct surveys *surveys, const char *folder, dsh_find_visit *visit, void *data);

#endif
