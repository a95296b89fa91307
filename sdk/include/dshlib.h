/* The helper library, which plugins link statically. It is no part of the ABI. */
#ifndef DSHLIB_H
#define DSHLIB_H

#include <dshlib/agent.h>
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
