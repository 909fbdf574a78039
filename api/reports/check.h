/* Whether a stored case gives what it says that it gives. */
#pragma once

#include "api/codecs/json_document.h"

/* A case with `error` must be refused so; one with `cause` must mismatch for that cause; one
 * without input data must infer its outputs' shapes; any other must give its outputs' values. If it
 * does not, the context's error says why. */
bool check_case(api_ctx *api, const json_document *document);
