#include <math.h>

#include "ops/arithmetics/litert/halves.h"
#include "ops/arithmetics/takes.h"
#include "ops/dialects/tflite/shared/parts.h"
#include "ops/dialects/tflite/shared/quotient.h"
#include "ops/kernels/clamped.h"

static bool prepare_leaky_relu(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return require_symmetric_int16(ctx, node) &&
           leaky_relu_codes_plan(ctx, node, plan, QUIRK_BY_MAGNITUDE);
}

/* NaN and -0 pass. */
static bool prepare_relu6(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return relu_plan(ctx, node, plan, FUSED_RELU6);
}

static bool has_int32(const op_node *node)
{
    return node->in[0].dtype == DT_I32;
}

static bool prepare_div(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plain_quotient_plan(ctx, node, plan, KERNEL(ctx->isa, clamped_divide_saturating));
}

typedef struct {
    float scale, output_scale;
    int32_t zero_point;
    code_range range;
} root_args;

static int32_t root_formula(const void *args, const int32_t *codes, size_t position,
                            op_trace *trace)
{
    const root_args *a = args;
    const float root =
        sqrtf(a->scale * (float)code_centred(codes[0], a->zero_point, "input", trace));
    const float steps = root / a->output_scale;
    trace_f32(trace, "real_output", root, "the root of that times the input's scale");
    trace_f32(trace, "steps", steps, "over the output's scale; it is then truncated");
    return code_from(&a->range, saturate_real_i32(truncf(steps)), trace);
}

static bool prepare_sqrt(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const tensor *in = &node->in[0];
    const root_args args = {tensor_scale(in), tensor_scale(&node->out[0]), tensor_zero_point(in),
                            output_range(node)};
    return require_symmetric_int16(ctx, node) &&
           formula_plan(ctx, node, plan,
                        &(elementwise_spec){.formula = root_formula, ARGS(args)}) &&
           plan_with_check(ctx, plan, check_not_negative);
}

static void propose_sqrt(op_draft *draft)
{
    tensor *in = &draft->in[0];
    if (tensor_is_quantized(in))
        draft_values(draft, in, tensor_zero_point(in), INT16_MAX);
    draft_output_reach(draft, sqrt(2 * half_span(in)));
}

/* 8-bit codes may become INT16 too, and FP16 any codes. */
static bool infer_requantize(op_ctx *ctx, op_node *node)
{
    const dtype from = node->in[0].dtype, to = node->out[0].dtype;
    if (from == DT_F16 ? to != DT_I32 : dtype_in(from, TFLITE_BYTES) && to == DT_I16)
        return require_builtin_halves(ctx, node) && infer_like_input(ctx, node);
    return node->def->infer(ctx, node);
}

enum {
    REALS = ON_F32 | ON_F16,
    ALL_REALS = REALS | ON_BF16,
    NUMBERS = REALS | TFLITE_CODES | ON_I32 | ON_I64,
};

const op_claim litert_elementwise_claims[] = {
    {"tflite.ADD", .types = {NUMBERS}, .infer = infer_with_halves},
    {"tflite.DIV", .types = {ON_F32 | TFLITE_CODES | ON_I32}, .takes = has_int32,
     .prepare = prepare_div},
    {"tflite.GELU", .types = {REALS | TFLITE_CODES}, .infer = infer_with_halves,
     .takes = has_halves, .prepare = prepare_gelu_of_halves},
    {"tflite.LEAKY_RELU", .takes = has_codes, .prepare = prepare_leaky_relu},
    {"tflite.LOGISTIC", .types = {ALL_REALS | TFLITE_CODES}, .infer = infer_with_halves},
    {"tflite.MAXIMUM", .types = {NUMBERS | ON_BF16}},
    {"tflite.MINIMUM", .types = {NUMBERS | ON_BF16}},
    {"tflite.MUL", .types = {NUMBERS | ON_U32 | ON_C64}, .infer = infer_with_halves,
     .takes = has_halves, .prepare = prepare_product_of_halves},
    {"tflite.NEG", .types = {ALL_REALS | ON_SIGNED}},
    {"tflite.PRELU", .types = {ON_F32 | TFLITE_CODES}},
    {"tflite.QUANTIZE", .types = {REALS | TFLITE_CODES | ON_I32}, .infer = infer_requantize},
    {"tflite.RELU6", .prepare = prepare_relu6},
    {"tflite.SOFTMAX", .types = {REALS | TFLITE_CODES, REALS | TFLITE_CODES},
     .infer = infer_with_halves},
    {"tflite.SQRT", .types = {ON_F32 | ON_I8 | ON_I16}, .takes = has_codes, .prepare = prepare_sqrt,
     .propose = propose_sqrt},
    {"tflite.TANH", .types = {ALL_REALS | TFLITE_CODES}, .infer = infer_with_halves},
    {0},
};
