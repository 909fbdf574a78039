/* From a reply to the opserve_result of opserve.h. */
#pragma once

#include "api/codecs/reply.h"
#include "api/library/visit.h"

/* Each is called before the visit ends, and is never NULL. */

/* Also fills the buffers of the case's outputs. */
const opserve_result *result_of_reply(visit *v, api_reply *reply, const opserve_call *c);

const opserve_result *result_of_error(visit *v);

/* For a call that has nothing to tell but that it worked. */
const opserve_result *result_of_success(void);
