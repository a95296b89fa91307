/* What the helper programs share: taking on namespaces, and giving up what no mount takes away. */
#ifndef SANDBOX_PRIVILEGE_H
#define SANDBOX_PRIVILEGE_H

#include <linux/filter.h>

/* make-filters.c writes these when dshc is built. */
extern const struct sock_fprog machine_filter, landlock_filter;

/* Returns `result`, or ends the program with a message if that is negative. */
long require(long result, const char *format, ...) __attribute__((format(printf, 2, 3)));
int number_of(const char *text);
/* Fails with errno set. */
int write_text(const char *path, const char *text);

/* Moves into a new user namespace, in which the caller's user and group have these ids. */
void become(unsigned user, unsigned group, int more_namespaces);
/* Joins, and closes, the namespaces of a machine that start at a descriptor. */
void join_machine(int first);
/* Before Landlock is applied, and before the filter. */
void drop_privileges(void);
void load_filter(const struct sock_fprog *filter);

#endif
