/* What TensorFlow Lite's operators have in common. ONE's share whatever is identical. */
#pragma once

#include "ops/core/draft.h"
#include "ops/quant/codes.h"
#include "ops/quant/rescale.h"

enum {
    TFLITE_BYTES = ON_I8 | ON_U8,
    TFLITE_CODES = TFLITE_BYTES | ON_I16,
};

/* The schema's TensorType, for the attributes that name one. */
enum { TENSOR_TYPE_INT32 = 2, TENSOR_TYPE_INT64 = 4 };

/* For `verified`. Each arithmetic adds a sentence of its own. */
#define TFLITE_RUN "TensorFlow Lite 2.19.1: run."
#define CIRCLE_KERNEL_RUN                                                                          \
    "luci-interpreter, from the fork lemmaa/ONE at c9ad387: its kernel was run."

/* The schema's ActivationFunctionType. TensorFlow Lite's kernels treat the last two as NONE. */
enum { FUSED_NONE, FUSED_RELU, FUSED_RELU_N1_TO_1, FUSED_RELU6, FUSED_TANH, FUSED_SIGN_BIT };
extern const char *const fused_activation_names[];

/* The attr_def of the field `int fused_activation_function` of `owner`. */
#define FUSED_ACTIVATION_ATTR(owner)                                                               \
    {                                                                                              \
        ATTR(owner, fused_activation_function, ATTR_ENUM),                                         \
            .names = fused_activation_names, .fallback = "NONE",                                   \
            .doc = "Clamps the result. TANH and SIGN_BIT clamp nothing.",                          \
            .samples = "NONE|NONE|RELU|RELU6|RELU_N1_TO_1", .role = ROLE_ACTIVATION                \
    }

typedef struct {
    float min, max;
} float_range;

/* An open end is at ±FLT_MAX, so that infinities are clamped too. */
float_range fused_float_range(int activation);

/* The same with its open ends at the infinities. */
float_range open_float_range(int activation);

/* output_range, narrowed by the activation. Refuses a bound beyond INT32, as TensorFlow Lite does.
 */
bool fused_code_range(op_ctx *ctx, const op_node *node, int activation, code_range *range);

/* Like fused_code_range. */
typedef bool range_finder(op_ctx *ctx, const op_node *node, int activation, code_range *range);

/* a * b / c with double rounding: the reference kernels' usual rescaler. */
rescaler tflite_rescaler(const op_node *node, ratio_precision native, float a, float b, float c);

/* How many elements of `type` fill a vector of the node's arithmetic; 0 if it has no vector loops.
 */
static inline size_t vector_lanes(const op_node *node, dtype type)
{
    return arithmetic_base(&node->arithmetic)->vector_bytes / dtype_size(type);
}

/* Whether `scale` is near enough to 2^exponent for TensorFlow Lite to take it as that. */
bool is_nearly_power_of_two(float scale, int *exponent);

/* Refuses a last multiplier of 1 or more, on which the frameworks abort. */
bool require_below_one(op_ctx *ctx, const op_node *node, const rescaler *output);

/* Both plain, or with one scale and zero point. */
bool tflite_quantized_alike(const tensor *a, const tensor *b);

/* Refuses a quantized INT16 input or output whose zero point is not 0. */
bool require_symmetric_int16(op_ctx *ctx, const op_node *node);
