/* One kind of node whose arithmetic on a device is being worked out. See docs/profiles.md. */
#pragma once

#include "ops/core/random.h"
#include "ops/runtime/profile.h"
#include "ops/verify/run.h"

/* What a probe is for. A device that declines one probe is sent no more of that design. */
typedef enum {
    DESIGN_OWN,        /* a node of the user's model */
    DESIGN_ORDINARY,   /* a generated case, with the default attributes */
    DESIGN_EVERY_CODE, /* every 8-bit input, or pair of inputs */
    DESIGN_LEVELS,     /* each channel near a level of its own, so that its sums span their range */
    DESIGN_EDGES,      /* a layer's sums lie where the last bits of the multiplier decide */
    DESIGN_STEPS,      /* its ratios lie where their last bits decide a narrow multiplier */
    DESIGN_LARGE_SUMS, /* from 2^15 to 2^30 */
    DESIGN_PRODUCTS,   /* float sums of one term, which no order of summation changes */
    DESIGN_COUNT
} probe_design;

typedef struct probe {
    struct probe *next;
    probe_design design;
    op_run run;       /* under the reference */
    tensor *observed; /* one for each of the node's outputs; NULL until the device has answered */
} probe;

typedef enum {
    SUBJECT_UNTRIED,
    SUBJECT_DECLINED,    /* the device ran none of its probes */
    SUBJECT_UNEXPLAINED, /* its rule is only the nearest */
    SUBJECT_FITTED,      /* its rules give all that was seen, but were not tried on fresh inputs */
    SUBJECT_CONFIRMED,
} subject_status;

enum { MOST_RIVALS = 160 };

typedef struct {
    node_kind kind;
    dtype output;
    int opset;
    int rank;    /* of the first input of its generated probes */
    probe *own;  /* the user's nodes of this kind, which are not sent themselves */
    probe *seen; /* the probes that the device has answered, the cheapest first */
    bool is_declined[DESIGN_COUNT];
    const char *refusal; /* the runner's words on the first probe that it declined */

    subject_status status;
    op_arithmetic best;
    /* Those that differ from `best` in one choice, and give the device's results as well. */
    op_arithmetic rivals[MOST_RIVALS];
    size_t rival_count;
    profile_rule *tables; /* they come before `best`, which then fits nothing else */
    size_t table_count;
    size_t elements, wrong_elements; /* of `seen`, under the rules */
    size_t fresh_elements;           /* those of them that were predicted before they were seen */
    double largest_error;
} subject;

typedef struct {
    subject *items;
    size_t count;
} subject_list;

static inline bool has_float_sums(const subject *s)
{
    return s->kind.operands[0] == DT_F32 && s->output == DT_F32;
}

/* Whether the subject's operator sums products. */
bool is_layer_operator(const op_entry *op);

/* The operators that networks mostly consist of, or else those of `ops` if it has any. */
bool subjects_of_dialect(op_ctx *ctx, const char *dialect, const op_entry *const *ops,
                         size_t op_count, dtype type, subject_list *subjects);

struct graph;

/* The quantized nodes and the FP32 layers of a model. `values` is by tensor, from a run that kept
 * all of them. `is_probed` is by node. */
bool subjects_of_model(op_ctx *ctx, const struct graph *g, const tensor *values,
                       const bool *is_probed, subject_list *subjects);
