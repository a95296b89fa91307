/* What the plugin asks of the library that holds the window. Only that library links GTK, so the
 * commands that mount every row, such as `help`, load none of it. */
#ifndef UI_DESKTOP_WINDOW_H
#define UI_DESKTOP_WINDOW_H

#include <dshlib.h>

#define WINDOW_LIBRARY "dshc-window.so"
#define WINDOW_SYMBOL "dsh_window_run"
#define WINDOW_ALTERNATIVES "use `dshc` in a terminal, or `dshc web` in a browser"

/* [blocks] Runs the window until it is closed or the call is cancelled. Once in a process. */
__attribute__((visibility("default"))) int dsh_window_run(dsh_ctx *ctx, const dsh_invocation *call,
                                                          dsh_error *err);

#endif
