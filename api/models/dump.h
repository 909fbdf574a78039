/* A case that holds a device's tensors for a model, read and brought to the model's form. */
#pragma once

#include "api/models/dump_names.h"
#include "api/models/unrolled_call.h"
#include "ops/verify/dump_form.h"
#include "ops/verify/localize.h"

typedef struct {
    model_call call;           /* its `result` is the model's own run */
    const unrolling *unrolled; /* if the call is of an unrolled run; else NULL */
    dump_names names;
    judging_rules rules;
    model_dump dump;
    reading *readings; /* by tensor */
} dump_call;

/* Finds the model, matches the case's tensors to the model's, and decodes the inputs. */
bool case_to_dump_call(api_ctx *api, api_case *c, dump_call *d);

/* Runs the model as far as the case's tensors, and those of `also`, which may be NULL. Then reads
 * the case's into d->dump. */
bool read_dump(api_ctx *api, dump_call *d, const bool *also);
