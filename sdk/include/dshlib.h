/* The helper library, which plugins link statically. It is no part of the ABI.
 *
 * A connector needs three headers: dshlib/api.h for requests, dshlib/json.h for arguments and
 * values, and dsh/tools.h for what a tool is. The rest serve other kinds of plugin.
 */
#ifndef DSHLIB_H
#define DSHLIB_H

#include <dshlib/agent.h>
#include <dshlib/api.h>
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
