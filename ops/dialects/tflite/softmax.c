#include <inttypes.h>
#include <math.h>

#include "ops/dialects/tflite/shared/softmax.h"
#include "ops/families/broadcast.h"
#include "ops/families/softmax.h"

/* Probabilities from 0 to 1 span the whole datatype, or for INT16 inputs its positive half. */
static quantization usual_quantization(dtype in, dtype out)
{
    static const double scales[] = {0x1p-8, 0x1p-8, 0x1p-16, 0x1p-15};
    static const int64_t zero_points[] = {0, INT8_MIN, INT16_MIN, 0};
    size_t at = out == DT_U8 ? 0 : out == DT_I8 ? 1 : in == DT_I16 ? 3 : 2;
    return (quantization){.count = 1, .scales = &scales[at], .zero_points = &zero_points[at]};
}

bool tflite_infer_softmax(op_ctx *ctx, op_node *node)
{
    const tensor *in = &node->in[0];
    tensor *out = &node->out[0];
    if (out->dtype != DT_I16 || !dtype_in(in->dtype, TFLITE_BYTES))
        out->dtype = in->dtype;
    if (!dtype_is_float(out->dtype) && !tensor_is_quantized(out))
        out->quant = usual_quantization(in->dtype, out->dtype);
    return require_rank_between(ctx, in, 1, MAX_RANK) && infer_like_input(ctx, node);
}

bool tflite_softmax_plan(op_ctx *ctx, const op_node *node, op_plan *plan, softmax_rules rules)
{
    const tensor *in = &node->in[0];
    float beta = ((const softmax_options *)node->attrs)->beta;
    if (dtype_is_float(in->dtype))
        return softmax_plan(ctx, node, plan, (softmax_spec){1u << (in->shape.rank - 1), beta});
    return (in->dtype != DT_I16 || require_symmetric_int16(ctx, node)) &&
           softmax_codes_plan(ctx, node, plan, beta, rules);
}

void tflite_propose_softmax(op_draft *draft)
{
    tensor *in = &draft->in[0], *out = &draft->out[0];
    in->shape = draft_shape(draft, 1, MAX_RANK);
    const softmax_options *o = draft_attrs(draft);
    draft_set_real(draft, "beta", o ? o->beta : 1);
    bool widens = out->dtype == DT_I16 && dtype_in(in->dtype, TFLITE_BYTES) && !draft->is_example;
    out->dtype = widens ? DT_I16 : in->dtype;
    out->quant = dtype_is_float(in->dtype) ? in->quant : usual_quantization(in->dtype, out->dtype);
}

bool require_usual_softmax_output(op_ctx *ctx, const op_node *node)
{
    const tensor *out = &node->out[0];
    const quantization usual = usual_quantization(node->in[0].dtype, out->dtype);
    if (tensor_zero_point(out) == usual.zero_points[0] &&
        fabs(tensor_scale(out) / usual.scales[0] - 1) <= 0.001)
        return true;
    return fail_quantization(
        ctx, out, "the output has scale %g and zero_point %d; give %.10g and %" PRId64,
        tensor_scale(out), tensor_zero_point(out), usual.scales[0], usual.zero_points[0]);
}

bool checked_softmax_plan(op_ctx *ctx, const op_node *node, op_plan *plan, softmax_rules rules)
{
    const dtype type = node->in[0].dtype;
    const bool is_checked = dtype_in(type, ON_SIGNED) && type == node->out[0].dtype;
    return (!is_checked || require_usual_softmax_output(ctx, node)) &&
           tflite_softmax_plan(ctx, node, plan, rules);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return checked_softmax_plan(ctx, node, plan, (softmax_rules){0});
}

const op_def tflite_softmax[] = {
    {
        .name = "SOFTMAX",
        TFLITE_SOFTMAX,
        .outputs = PORTS({"output", TYPE_U}),
        .types = {{.accepted = ON_F32 | TFLITE_CODES, .quantized = TFLITE_CODES},
                  {.accepted = ON_F32 | TFLITE_CODES, .quantized = TFLITE_CODES}},
        .notes = "The output defaults to the input's datatype and the converter's quantization; an "
                 "8-bit input may give INT16. The reference takes a fixed-point exponential of "
                 "8-bit codes and ignores the output's quantization; the optimized kernel works in "
                 "FP32. INT16 interpolates two tables. When a row's exponentials add up to 512 or "
                 "more, the 8-bit reference shifts by 32 bits or more, which is undefined: opserve "
                 "carries the shift out.",
        .verified = TFLITE_RUN,
        .prepare = prepare,
    },
    {0},
};
