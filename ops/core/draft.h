/* A random case in the making. Examples, generated suites and the registry-wide tests all start
 * from one. When an operator's `propose` gets it, it has datatypes, quantization, sampled
 * attributes and one shape on every input; the hook changes what the operator would refuse. Inputs
 * left without data are filled afterwards, and a draft that does not run is drawn again. */
#pragma once

#include "ops/core/random.h"
#include "ops/core/schema.h"

typedef struct op_draft {
    op_ctx *ctx;
    rng *rng;
    const op_def *def;
    op_call call;
    tensor *in, *out;   /* the call's; a variadic port has room for DRAFT_VARIADIC_ROOM */
    size_t fixed_attrs; /* this many of the call's attributes, at its start, are the user's */
    int min_rank, max_rank;
    int64_t max_size; /* of one axis */
    bool is_example;  /* for a person to read: small, plain values, optional things left out */
} op_draft;

enum { DRAFT_VARIADIC_ROOM = 4 };

/* A size from 1 to the draft's largest. */
int64_t draft_size(op_draft *draft);

/* A modest shape whose rank is within both these limits and, if possible, the draft's. */
shape draft_shape(op_draft *draft, int min_rank, int max_rank);

/* Each sets an attribute unless the user fixed it. */
void draft_set(op_draft *draft, attr_value value);
void draft_set_int(op_draft *draft, const char *name, int64_t value);
void draft_set_real(op_draft *draft, const char *name, double value);
void draft_set_text(op_draft *draft, const char *name, const char *text);
void draft_set_ints(op_draft *draft, const char *name, const int64_t *values, size_t count);
void draft_unset(op_draft *draft, const char *name);

/* The operator's attribute struct as things stand, or NULL if it cannot be bound. */
const void *draft_attrs(op_draft *draft);

/* Makes input `t` the list `values`, of rank 1 unless the caller then reshapes it. */
void draft_list(op_draft *draft, tensor *t, const int64_t *values, size_t count);

/* Fills `t`, whose shape is final, with values or codes from `low` to `high`. */
void draft_values(op_draft *draft, tensor *t, double low, double high);

/* Gives `t` one scale and one zero point. */
void draft_quantize(op_draft *draft, tensor *t, double scale, int64_t zero_point);

static inline void draft_omit(tensor *t)
{
    *t = (tensor){0};
}
