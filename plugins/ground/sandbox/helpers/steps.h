#ifndef SANDBOX_STEPS_H
#define SANDBOX_STEPS_H

/* Takes the steps (protocol.h) that a file holds, and closes it. A failure ends the program. */
void steps_take(int file);
/* Puts the processes of the caller's own namespace in place of the host's. */
void steps_replace_proc(void);

#endif
