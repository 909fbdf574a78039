/* Tensors that a case gives as their values alone, as in "inputs": [[1, 2], [3, 4]]. */
#pragma once

#include "api/codecs/json_document.h"

/* If the case has any, `document` becomes a copy in which each is an object with `data`. */
bool wrap_bare_tensors(op_ctx *ctx, const json_document **document);
