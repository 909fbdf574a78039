/* From the structs of opserve.h to a request. */
#pragma once

#include "api/library/opserve.h"
#include "api/library/request.h"

bool read_public_call(api_ctx *api, const char *verb, const opserve_call *c,
                      local_request *request);

/* Whether it only holds a place in its list. */
bool is_blank(const opserve_array *t);
