#include <math.h>

#include "ops/dialects/tflite/shared/elementwise.h"
#include "ops/families/real_codes.h"

/* The outputs that each input can have. */
static dtype_set outputs_of(dtype input, arithmetic_id id)
{
    static const dtype_set usual[DT_COUNT] = {[DT_F32] = TFLITE_CODES,
                                              [DT_I8] = TFLITE_BYTES,
                                              [DT_U8] = TFLITE_BYTES,
                                              [DT_I16] = ON_I8 | ON_I16 | ON_I32,
                                              [DT_I32] = ON_I8 | ON_I16};
    static const dtype_set micro[DT_COUNT] = {[DT_F32] = ON_I8 | ON_I16,
                                              [DT_I8] = TFLITE_CODES | ON_I32,
                                              [DT_U8] = ON_I8,
                                              [DT_I16] = ON_I8 | ON_I16 | ON_I32,
                                              [DT_I32] = ON_I8 | ON_I16};
    return id == ARITHMETIC_MICRO ? micro[input] : usual[input];
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *in = &node->in[0], *out = &node->out[0];
    const dtype_set possible = outputs_of(in->dtype, node->arithmetic.id);
    if (out->dtype == DT_NONE || dtype_in(out->dtype, possible))
        return infer_like_input(ctx, node);
    return fail_datatype(ctx, out,
                         "the %s arithmetic has no kernel from %s to %s; give an output of %s",
                         arithmetic_names[node->arithmetic.id], dtype_name(in->dtype),
                         dtype_name(out->dtype), dtypes_phrase(possible).text);
}

static bool prepare_from_floats(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const tensor *out = &node->out[0];
    quantize_rules rules = {STEPS_BY_FP32_QUOTIENT};
    if (out->quant.count == 1 && is_for_xnnpack(node, FUSED_NONE) && out->dtype != DT_I16)
        rules = (quantize_rules){STEPS_BY_RECIPROCAL, .nan_is_highest = true};
    else if (out->quant.count == 1 && follows_optimized(node))
        rules = (quantize_rules){STEPS_BY_FP64_QUOTIENT, {tensor_count(out), 8}};
    return to_codes_plan(ctx, node, plan, rules);
}

static bool prepare_from_codes(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const tensor *in = &node->in[0], *out = &node->out[0];
    const float ratio = tensor_scale(in) / tensor_scale(out);
    code_rescale spec = {
        tflite_rescaler(node, RATIO_DOUBLE, tensor_scale(in), 1, tensor_scale(out)),
        output_range(node)};
    if (is_for_xnnpack(node, FUSED_NONE) && in->dtype == out->dtype && ratio >= 0x1p-8f &&
        ratio <= 128) {
        spec.output = xnnpack_rescaler(node, ratio);
    } else if (follows_optimized(node) && dtype_in(in->dtype, TFLITE_BYTES)) {
        spec.blocks = (vector_blocks){tensor_count(out), 16};
        spec.block_output = rescaler_for(&node->arithmetic, ROUND_DOUBLE_UP, spec.output.real);
    }
    return (in->dtype != out->dtype || require_symmetric_outside_micro(ctx, node)) &&
           code_rescale_plan(ctx, node, plan, &spec);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const tensor *in = &node->in[0], *out = &node->out[0];
    if (out->quant.count > 1 && (in->dtype != DT_F32 || follows(node, ARITHMETIC_MICRO)))
        return fail_quantization(ctx, out,
                                 "%s has %zu scales, which needs an FP32 input and an arithmetic "
                                 "other than micro; give 1",
                                 out->name, out->quant.count);
    return in->dtype == DT_F32 ? prepare_from_floats(ctx, node, plan)
                               : prepare_from_codes(ctx, node, plan);
}

/* Half steps, where the roundings part. */
static void draft_ties(op_draft *draft)
{
    tensor *in = &draft->in[0];
    draft_values(draft, in, -200, 200);
    for (size_t i = 0, count = tensor_count(in); in->data && i < count; i++)
        element_set_real(DT_F32, in->data, i,
                         round(tensor_real(in, i)) / 2 * draft->out[0].quant.scales[0]);
}

static void propose(op_draft *draft)
{
    const tensor *in = &draft->in[0];
    if (in->dtype != DT_F32) {
        if (draft->out[0].dtype != DT_I32)
            draft_output_reach(draft,
                               in->dtype == DT_I32 ? 32768 * in->quant.scales[0] : half_span(in));
        return;
    }
    if (!draft->is_example && tensor_is_quantized(&draft->out[0]) && rng_one_in(draft->rng, 3))
        draft_ties(draft);
    draft_channel_scales(draft, &draft->out[0]);
}

const op_def tflite_quantize[] = {
    {
        .name = "QUANTIZE",
        .summary = "Turns floats, or codes of another quantization, into the output's codes.",
        .notes = "x / scale in FP32, ties away from zero, where onnx.QuantizeLinear sends them to "
                 "even. Values past INT32 saturate and NaN gives the zero point; TensorFlow Lite's "
                 "conversion overflows on both. Codes are rescaled by a ratio evaluated in FP64. "
                 "Only FP32 may be quantized per channel.",
        .verified = TFLITE_ALL_RUN SINGLE_ROUNDING_READ,
        .meaning = "quantize",
        .inputs = PORTS({"input"}),
        .outputs = PORTS({"output", TYPE_U, PORT_PER_CHANNEL}),
        .infer = infer,
        .types = {[TYPE_T] = {.accepted = ON_F32 | TFLITE_CODES | ON_I32,
                              .quantized = TFLITE_CODES | ON_I32},
                  [TYPE_U] = {.accepted = TFLITE_CODES | ON_I32,
                              .quantized = TFLITE_CODES | ON_I32}},
        .lacks = LACKS({IN_LITERT, {ON_F16}, TFLITE_CODES}, {IN_LITERT, {TFLITE_BYTES}, ON_I16}),
        .arithmetics = TFLITE_ARITHMETICS,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
