#ifndef REFERENCES_REFERENCES_H
#define REFERENCES_REFERENCES_H

#include <dsh/spaces.h>
#include <dshlib.h>

#define SESSION_PREFIX "session:"

extern const dsh_command_v1 complete_command;

#endif
