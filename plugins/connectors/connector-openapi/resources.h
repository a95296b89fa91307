/* The resources that a call's arguments name, from templates such as "pets:owner:{body.owner}". */
#ifndef OPENAPI_RESOURCES_H
#define OPENAPI_RESOURCES_H

#include "value.h"

/* Fails if a template names what the input schema lacks. Each argument that one names becomes
 * required there, so that no call leaves scope by leaving it out. */
int resources_check(const cJSON *templates, cJSON *input, dsh_error *err);
/* Claims each resource. A list in the arguments names one for each of its items. */
int resources_claim(const cJSON *templates, dsh_call *call, dsh_error *err);

#endif
