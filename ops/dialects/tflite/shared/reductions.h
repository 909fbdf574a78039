/* The pools, reductions and softmax that ONE took from TensorFlow Lite. Each macro holds the fields
 * of op_def that the two dialects share. */
#pragma once

#include "ops/dialects/tflite/shared/layout.h"
#include "ops/dialects/tflite/shared/padding.h"
#include "ops/families/reduce.h"

typedef struct {
    int padding, fused_activation_function;
    int64_t stride_h, stride_w, filter_height, filter_width;
} pool_options;

bool tflite_infer_pool(op_ctx *ctx, op_node *node);
void tflite_propose_pool(op_draft *draft);

/* XNNPACK declines a stride longer than the window. */
bool tflite_pool_is_delegated(const op_node *node);

/* Like fused_code_range. */
typedef bool range_finder(op_ctx *ctx, const op_node *node, int activation, code_range *range);

bool tflite_pool_plan(op_ctx *ctx, const op_node *node, op_plan *plan, tally_kind kind,
                      range_finder *find_range);

#define TFLITE_FILTER_ATTR(field, doc_)                                                            \
    {                                                                                              \
        ATTR(pool_options, field, ATTR_INT), .min = 1, .max = INT32_MAX, .doc = (doc_)             \
    }
#define TFLITE_POOL(datatypes)                                                                     \
    .inputs = PORTS({"input", TYPE_T, 0, "[batch, height, width, channels]."}),                    \
    .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),                                 \
    .types[TYPE_T] = {.accepted = (datatypes), .quantized = (datatypes)&TFLITE_CODES},             \
    .attrs = ATTRS(pool_options, TFLITE_WINDOW_ATTRS(pool_options),                                \
                   TFLITE_FILTER_ATTR(filter_height, "Rows in a window."),                         \
                   TFLITE_FILTER_ATTR(filter_width, "Columns in a window."),                       \
                   FUSED_ACTIVATION_ATTR(pool_options)),                                           \
    .infer = tflite_infer_pool, .propose = tflite_propose_pool

typedef struct {
    bool keep_dims;
} reducer_options;

/* How a quantized mean follows from the sum of its codes. */
typedef enum {
    MEAN_FOLDED_COUNT,  /* the count is folded into the fixed-point multiplier */
    MEAN_ROUNDED_BIAS,  /* raw codes are rescaled, and the zero point is rounded apart */
    MEAN_IN_FP32,       /* the mean code is rescaled in FP32 */
    MEAN_TRUNCATED,     /* the mean code, truncated; nothing is rescaled */
    MEAN_DIVIDED_AFTER, /* the sum is rescaled, then divided */
} mean_recipe;

bool tflite_infer_mean(op_ctx *ctx, op_node *node);
void tflite_propose_mean(op_draft *draft);
bool tflite_mean_plan(op_ctx *ctx, const op_node *node, op_plan *plan, mean_recipe recipe);

/* Rank 4, keep_dims, and the axes 1 and 2, both spelt so: some kernels have a path for this. */
bool tflite_mean_is_spatial(const op_node *node);

#define TFLITE_MEAN                                                                                \
    .summary = "The mean along some axes.", .meaning = "reduce_mean",                              \
    .inputs = PORTS({"input"}, {"axis", TYPE_U, PORT_VALUE, "One axis or a list; may repeat."}),   \
    .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),                                 \
    .types[TYPE_U].accepted = ON_I32,                                                              \
    .attrs =                                                                                       \
        ATTRS(reducer_options, {ATTR(reducer_options, keep_dims, ATTR_BOOL), .fallback = "false",  \
                                .doc = "Reduced axes stay, with size 1."}),                        \
    .tolerance = WITHIN(1e-5, 2e-6), .infer = tflite_infer_mean, .propose = tflite_propose_mean

typedef struct {
    float beta;
} softmax_options;

/* Unless the case says otherwise, the output has the input's datatype and the usual quantization.
 */
bool tflite_infer_softmax(op_ctx *ctx, op_node *node);
void tflite_propose_softmax(op_draft *draft);

/* With `is_optimized`, 8-bit codes go through a table of FP32 exponentials. */
bool tflite_softmax_plan(op_ctx *ctx, const op_node *node, op_plan *plan, bool is_optimized);

#define TFLITE_SOFTMAX                                                                             \
    .summary = "e^(beta * x) over the sum of those along the last axis.", .meaning = "softmax",    \
    .inputs = PORTS({"input"}),                                                                    \
    .attrs =                                                                                       \
        ATTRS(softmax_options,                                                                     \
              {ATTR(softmax_options, beta, ATTR_F32), .fallback = "1", .samples = "1|1|0.5|2.5",   \
               .doc = "Multiplies the input. The schema's own default is 0."}),                    \
    .tolerance = WITHIN(1e-5, 1e-12), .infer = tflite_infer_softmax,                               \
    .propose = tflite_propose_softmax

typedef struct {
    int output_type;
} arg_max_options;

bool tflite_infer_arg_max(op_ctx *ctx, op_node *node);
bool tflite_prepare_arg_max(op_ctx *ctx, const op_node *node, op_plan *plan);
void tflite_propose_arg_max(op_draft *draft);

#define TFLITE_ARG_MAX(datatypes)                                                                  \
    .summary = "The position of the first maximum along one axis.", .meaning = "arg_max",          \
    .notes = "A NaN wins only if it comes first, and under litert only if all are NaN. The "       \
             "framework's vector loop for the last axis "                                          \
             "has no rule for NaN, and may even give INT32_MAX.",                                  \
    .inputs = PORTS({"input"}, {"axis", TYPE_U, PORT_VALUE}),                                      \
    .outputs = PORTS({"output", TYPE_V}),                                                          \
    .types = {{.accepted = (datatypes), .may_be_quantized = (datatypes)&TFLITE_BYTES},             \
              {ON_I32 | ON_I64},                                                                   \
              {ON_I32 | ON_I64}},                                                                  \
    .attrs =                                                                                       \
        ATTRS(arg_max_options, {ATTR(arg_max_options, output_type, ATTR_ENUM),                     \
                                .names = NAMES("", "", "INT32", "", "INT64"), .optional = true,    \
                                .doc = "If left out, the declared output's, or else INT64."}),     \
    .infer = tflite_infer_arg_max, .prepare = tflite_prepare_arg_max,                              \
    .propose = tflite_propose_arg_max
