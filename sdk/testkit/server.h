#ifndef TESTKIT_SERVER_H
#define TESTKIT_SERVER_H

/* Ends the mock server, if the test has started it. */
void server_stop(void);

#endif
