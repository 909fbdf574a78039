/* The words `rtol` and `atol`, which are short for those keys of the tolerance. */
#pragma once

#include "api/case/case.h"

bool is_bound_word(const char *name);

/* Sets that key in the tolerance of a case's JSON, in place of any `ulp` and of the same key at
 * the top of the case. */
bool set_bound(op_ctx *ctx, json_t *root, const char *name, json_t *value);

/* The same for a case that was read already, from the word's text. */
bool case_set_bound(op_ctx *ctx, api_case *c, const char *name, byte_span text);
