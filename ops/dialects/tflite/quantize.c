#include <math.h>

#include "ops/dialects/tflite/shared/parts.h"
#include "ops/families/real_codes.h"

bool infer_quantize(op_ctx *ctx, op_node *node, const dtype_set outputs[DT_COUNT])
{
    const tensor *in = &node->in[0], *out = &node->out[0];
    if (out->dtype == DT_NONE || dtype_in(out->dtype, outputs[in->dtype]))
        return infer_like_input(ctx, node);
    return fail_datatype(ctx, out,
                         "the %s arithmetic has no kernel from %s to %s; give an output of %s",
                         arithmetic_base(&node->arithmetic)->name, dtype_name(in->dtype),
                         dtype_name(out->dtype), dtypes_phrase(outputs[in->dtype]).text);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    static const dtype_set outputs[DT_COUNT] = {[DT_F32] = TFLITE_CODES,
                                                [DT_I8] = TFLITE_BYTES,
                                                [DT_U8] = TFLITE_BYTES,
                                                [DT_I16] = ON_I8 | ON_I16 | ON_I32,
                                                [DT_I32] = ON_I8 | ON_I16};
    return infer_quantize(ctx, node, outputs);
}

code_rescale requantize_recipe(const op_node *node)
{
    const float in = tensor_scale(&node->in[0]), out = tensor_scale(&node->out[0]);
    return (code_rescale){tflite_rescaler(node, RATIO_DOUBLE, in, 1, out), output_range(node)};
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const tensor *in = &node->in[0], *out = &node->out[0];
    if (dtype_is_float(in->dtype))
        return to_codes_plan(ctx, node, plan, (quantize_rules){STEPS_BY_FP32_QUOTIENT});
    if (out->quant.count > 1)
        return fail_quantization(ctx, out, "%s has %zu scales, which needs an FP32 input; give 1",
                                 out->name, out->quant.count);
    const code_rescale spec = requantize_recipe(node);
    return (in->dtype != out->dtype || require_symmetric_int16(ctx, node)) &&
           code_rescale_plan(ctx, node, plan, &spec);
}

/* Half steps, where the roundings part. */
static void draft_ties(op_draft *draft)
{
    tensor *in = &draft->in[0];
    draft_values(draft, in, -200, 200);
    for (size_t i = 0, count = tensor_count(in); in->data && i < count; i++)
        element_set_real(in->dtype, in->data, i,
                         round(tensor_real(in, i)) / 2 * draft->out[0].quant.scales[0]);
}

static void propose(op_draft *draft)
{
    const tensor *in = &draft->in[0];
    if (!dtype_is_float(in->dtype)) {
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
        .verified = TFLITE_RUN,
        .meaning = "quantize",
        .inputs = PORTS({"input"}),
        .outputs = PORTS({"output", TYPE_U, PORT_PER_CHANNEL}),
        .infer = infer,
        .types = {[TYPE_T] = {.accepted = ON_F32 | TFLITE_CODES | ON_I32,
                              .quantized = TFLITE_CODES | ON_I32},
                  [TYPE_U] = {.accepted = TFLITE_CODES | ON_I32,
                              .quantized = TFLITE_CODES | ON_I32}},
        .rescales = true,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
