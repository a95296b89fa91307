/* The helper library, which plugins link statically. It is no part of the ABI.
 *
 * A connector needs three headers: dshlib/connector.h for its tools, dshlib/api.h for requests and
 * paging, and dshlib/json.h for values. The rest serve other kinds of plugin. */
#ifndef DSHLIB_H
#define DSHLIB_H

#include <dshlib/agent.h>
#include <dshlib/api.h>
#include <dshlib/connector.h>
#include <dshlib/file.h>
#include <dshlib/front.h>
#include <dshlib/json.h>
#include <dshlib/pipeline.h>
#include <dshlib/row.h>
#include <dshlib/schema.h>
#include <dshlib/session.h>
#include <dshlib/text.h>
#include <dshlib/wait.h>
#include <dshlib/web.h>
#include <dshlib/workers.h>

#endif
