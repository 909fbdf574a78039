/* The keys of a case that choose among a model's nodes. */
#pragma once

#include "api/models/call.h"

/* Fills `arithmetics`, by node of the module. A node's own entry in "arithmetics" wins over its
 * operator's, and both over the profile. */
bool choose_arithmetics(op_ctx *ctx, const api_case *c, const graph_module *module,
                        op_arithmetic *arithmetics);
