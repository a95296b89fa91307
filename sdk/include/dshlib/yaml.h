/* YAML that people write. A plugin that uses it links libfyaml. */
#ifndef DSHLIB_YAML_H
#define DSHLIB_YAML_H

#include <dsh/base.h>

/* Appends one YAML document as checked JSON in which every value is on the line that it had, so
 * that all later checks can name a line. An empty document appends nothing. Messages start with
 * "PATH:LINE: ". */
int dsh_yaml_to_json(const char *path, dsh_str yaml, dsh_buf *json, dsh_error *err);

#endif
