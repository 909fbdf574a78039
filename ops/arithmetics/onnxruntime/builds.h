/* onnxruntime on three kinds of processor. They share this folder's code, which asks which one it
 * serves where they differ. */
#pragma once

#include "ops/families/own_sums.h"

extern const arithmetic_def onnxruntime_arithmetic, onnxruntime_avx2_arithmetic,
    onnxruntime_arm64_arithmetic;

static inline bool is_on_arm(const op_arithmetic *arithmetic)
{
    return arithmetic_base(arithmetic) == &onnxruntime_arm64_arithmetic;
}

/* How many FP32 numbers its widest vectors hold: 16, 8 or 4. */
static inline size_t float_lanes(const op_arithmetic *arithmetic)
{
    return arithmetic_base(arithmetic)->vector_bytes / sizeof(float);
}

/* For op_claim.takes: whether the first input is FP32. */
static inline bool is_fp32(const op_node *node)
{
    return node->in[0].dtype == DT_F32;
}

/* An attribute of the node's operator, with its default if the node leaves it out. */
static inline attr_value attribute_of(const op_node *node, const char *name)
{
    return attr_load(attr_find(node->def->attrs, name), node->attrs);
}

/* For the descriptors. */
bool rewrite_as_onnxruntime(struct graph_editor *e);
bool plan_ordered_floats(op_ctx *ctx, const op_node *node, op_plan *plan, const contraction *c,
                         float_recipe recipe);
bool plan_saturated_pairs(op_ctx *ctx, const op_node *node, op_plan *plan, const contraction *c,
                          const integer_recipe *recipe);
