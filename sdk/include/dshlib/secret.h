/* Tells which variables and headers hold a secret. Each errs towards yes. */
#ifndef DSHLIB_SECRET_H
#define DSHLIB_SECRET_H

#include <dshlib/text.h>

/* By a word in it, in any letter case: API_KEY, GITHUB_PAT, X-Auth. */
bool dsh_is_secret_name(const char *name);
/* By its start, for the keys of common services. */
bool dsh_is_known_key(const char *value);
/* The slice of `text` that is the password in scheme://user:password@host, or an empty one. */
dsh_str dsh_url_password(const char *text);

#endif
