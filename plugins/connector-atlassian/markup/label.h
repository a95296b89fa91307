/* What stands in Markdown for the parts of a page that it cannot express. */
#ifndef MARKUP_LABEL_H
#define MARKUP_LABEL_H

#include "storage.h"
#include <dshlib/markdown.h>

/* A macro's or a parameter's name; else the element's, without its prefix. */
const char *label_name(const xmlNode *element);
/* Writes {{LABEL #HASH}}, and keeps the element's bytes in `view`. */
void label_placeholder(struct view *view, struct dsh_md *md, const xmlNode *element);
/* Writes {{begin LABEL}}, for a macro with a body. */
void label_frame(struct dsh_md *md, const xmlNode *macro);

#endif
