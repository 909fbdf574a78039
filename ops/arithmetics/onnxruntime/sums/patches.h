/* Lays out the terms of a contraction in a chosen order, for a few outputs at a time. */
#pragma once

#include "ops/families/contraction.h"
#include "ops/kernels/ordered_sums.h"

/* The outputs of neighbouring positions and columns, in one batch and group. */
typedef struct {
    sum_terms terms;
    size_t term_count;
    size_t position, column, channel; /* of the first */
    size_t lane_count;
    size_t output_index;
    const ordered_sum_kernels *kernels;
} patch;

typedef struct patch_plan {
    contraction c;
    /* The terms go through groups of this many input channels. Within a group they go tap by tap,
     * and within a tap channel by channel. */
    size_t channel_group;
    float padding; /* what the input holds outside its bounds */
    /* Fills the patch's outputs. It may run on several threads at once. */
    void (*finish)(const struct patch_plan *plan, const op_node *node, const patch *p);
} patch_plan;

static inline size_t patch_output(const patch_plan *plan, const patch *p, size_t column,
                                  size_t lane)
{
    return p->output_index + column * plan->c.output.column + lane * plan->c.output.position;
}

size_t count_taps(const contraction *c);
size_t count_positions(const contraction *c);

/* Which element of the bias goes into element `index` of the output, which is of that channel. */
size_t bias_index(const contraction *c, const op_node *node, size_t channel, size_t index);

/* Whether the node is a convolution of any kind, and not a matrix product. */
bool is_convolution(const op_node *node);

/* For op_plan.execute, with a state that starts with a patch_plan. The operands are FP32 or bytes.
 */
bool execute_patches(op_ctx *ctx, const op_node *node, const void *state);
