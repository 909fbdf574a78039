/* RandomNormal and RandomUniform, and the two that take their shape from an input. An operator's
 * `variant` is its distribution. */
#pragma once

#include "ops/dialects/onnx/shared/random_draws.h"
#include "ops/dialects/onnx/shared/stated_dtype.h"

enum { UNIFORM_DRAWS, NORMAL_DRAWS };

typedef struct {
    int dtype;
    float seed, low, high, mean, scale;
    int_list shape;
} random_attrs;

#define RANDOM_REAL(field, fallback_, samples_, doc_)                                              \
    {                                                                                              \
        ATTR(random_attrs, field, ATTR_F32), .fallback = (fallback_), .samples = (samples_),       \
                                             .doc = (doc_)                                         \
    }
#define RANDOM_SEED(owner)                                                                         \
    {                                                                                              \
        ATTR(owner, seed, ATTR_F32), .optional = true, .doc = "Its whole part starts the draws."   \
    }
#define UNIFORM_ATTRS                                                                              \
    RANDOM_SEED(random_attrs), RANDOM_REAL(low, "0", "0|-3", "The least value."),                  \
        RANDOM_REAL(high, "1", "1|10", "Values stay below it, but for rounding.")
#define NORMAL_ATTRS                                                                               \
    RANDOM_SEED(random_attrs), RANDOM_REAL(mean, "0", "0|2.5", "The mean."),                       \
        RANDOM_REAL(scale, "1", "1|0.1|4", "The standard deviation.")
#define RANDOM_SHAPE_ATTRS                                                                         \
    {ATTR(random_attrs, shape, ATTR_INTS), .max = INT64_MAX, .doc = "The output's shape."},        \
    {                                                                                              \
        ATTR(random_attrs, dtype, ATTR_ENUM), .names = onnx_datatype_names, .fallback = "FLOAT",   \
                                              .doc = "The output's datatype."                      \
    }
#define RANDOM_LIKE_ATTRS ONNX_STATED_DTYPE(random_attrs, NULL)

/* The fields of op_def that they share. */
#define RANDOM_FILL                                                                                \
    .notes = RANDOM_NOTES, .verified = ONNX_RUNTIME_RUN, .traits = OP_IS_RANDOM,                   \
    .outputs = PORTS({"output"}), .tolerance = WITHIN(1e-6, 1e-6), .infer = onnx_infer_random,     \
    .prepare = onnx_prepare_random, .propose = onnx_propose_random
#define RANDOM_LIKE_INPUT                                                                          \
    .inputs = PORTS({"input", TYPE_U, PORT_SHAPE_ONLY}), .types[TYPE_U].accepted = ONNX_TENSORS

bool onnx_infer_random(op_ctx *ctx, op_node *node);
bool onnx_prepare_random(op_ctx *ctx, const op_node *node, op_plan *plan);
void onnx_propose_random(op_draft *draft);

/* For op_def.propose. Only with a seed can a framework give the same draws. */
void draft_seed(op_draft *draft);
