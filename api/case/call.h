/* From a case that names an operator to a call of it. */
#pragma once

#include "api/case/case.h"
#include "ops/runtime/node.h"

typedef struct {
    const op_entry *op;
    op_call call;
    case_tensor **outputs; /* the case's entry for each of call.outputs, or NULL */
} case_call;

typedef enum { VALUES_OPTIONAL, VALUES_REQUIRED } value_need;

/* Finds the operator, puts the tensors in the order of its ports, and decodes the inputs. */
bool case_to_call(op_ctx *ctx, api_case *c, value_need need, case_call *result);

/* Which tensor of `ports` is called `name`; SIZE_MAX if none. */
size_t port_position(const port_def *ports, const char *name);
