/* multipart/form-data, through libmicrohttpd's post processor. */
#pragma once

#include "api/case/form.h"

/* `connection` is the request's MHD_Connection. The body must be writable: the parts' bytes are
 * moved within it, to aligned places, so that an upload needs no second copy. */
bool read_multipart(api_ctx *api, void *connection, byte_span body, form_parts *parts);
