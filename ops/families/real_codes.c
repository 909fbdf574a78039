#include "ops/families/real_codes.h"

#include <math.h>

#include "ops/quant/rescale.h"

typedef struct {
    op_plan sweep;
    tensor codes;        /* without its data */
    size_t channel_span; /* consecutive elements that share a scale */
    quantize_rules rules;
    code_range range;
    size_t distributed;
    bool is_fused; /* in those elements */
    row_fn *centred, *offset;
} conversion;

static size_t channel_at(const conversion *c, size_t position)
{
    return c->codes.quant.count > 1 ? position / c->channel_span % c->codes.quant.count : 0;
}

static conversion *conversion_for(op_ctx *ctx, const tensor *codes)
{
    conversion *c = ctx_zeroed(ctx, 1, sizeof *c);
    if (!c)
        return NULL;
    const quantization *q = &codes->quant;
    c->codes = (tensor){.dtype = codes->dtype, .quant = *q};
    c->channel_span =
        q->count > 1 ? shape_product(&codes->shape, q->axis + 1, codes->shape.rank) : SIZE_MAX;
    return c;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const conversion *c = state;
    return c->sweep.execute(ctx, node, c->sweep.state);
}

static int32_t quantize(const conversion *c, float x, size_t position, op_trace *trace)
{
    const size_t channel = channel_at(c, position);
    const float scale = channel_scale(&c->codes, channel);
    const step_rule rule =
        in_vector_block(c->rules.blocks, position) ? STEPS_BY_RECIPROCAL : c->rules.rule;
    const bool multiplies = rule == STEPS_BY_RECIPROCAL;
    const double steps = multiplies                       ? x * (1 / scale)
                         : rule == STEPS_BY_FP32_QUOTIENT ? x / scale
                                                          : (double)x / scale;
    trace_constant_f32(trace, "output_scale", scale, "the size of one step");
    trace_f64(trace, "steps", steps, "input %s, in %s", multiplies ? "* (1 / scale)" : "/ scale",
              rule == STEPS_BY_FP64_QUOTIENT ? "FP64" : "FP32");
    int32_t whole = isnan(steps) && c->rules.nan_is_highest
                        ? INT32_MAX
                        : saturate_real_i32(multiplies ? nearbyint(steps) : round(steps));
    trace_integer(trace, "rounded", whole, "ties %s", multiplies ? "to even" : "away from zero");
    code_range range = c->range;
    range.zero_point = (int32_t)c->codes.quant.zero_points[channel];
    return code_from(&range, whole, trace);
}

static int32_t quantize_one(const void *args, const row *r, size_t i)
{
    return quantize(args, ((const float *)r->in[0])[i], r->position + i, NULL);
}

static void quantize_row(const row *r)
{
    const conversion *c = r->args;
    for (size_t i = 0; i < r->count; i++)
        element_set_bits(c->codes.dtype, r->out, i, (uint64_t)quantize_one(c, r, i));
}

static void trace_quantize(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    trace_element(trace, &node->in[0], index);
    quantize(state, (float)tensor_real(&node->in[0], index), index, trace);
}

bool to_codes_plan(op_ctx *ctx, const op_node *node, op_plan *plan, quantize_rules rules)
{
    const tensor *out = &node->out[0];
    conversion *c = conversion_for(ctx, out);
    estimate_args *fast = ctx_alloc(ctx, 1, sizeof *fast);
    if (!c || !fast)
        return false;
    c->rules = rules;
    c->range = output_range(node);
    elementwise_spec spec = {
        .row = quantize_row, .row_args = c, .operands = {{node->in, .lane = DT_F32}}};
    /* Each rule rounds at most twice, unless the reciprocal is subnormal. */
    const double reach =
        fmax(c->range.max - c->range.zero_point, c->range.zero_point - c->range.min);
    code_estimate estimate = {
        .factors = {1.0 / tensor_scale(out)}, .margin = 2 * 0x1p-24 * reach, .reach = reach};
    if (out->quant.count == 1 && isnormal(1 / tensor_scale(out)) &&
        estimate_args_for(&estimate, &c->range, fast)) {
        fast->exact = quantize_one;
        fast->exact_args = c;
        spec.row = KERNEL(ctx->isa, estimate_quantize)->on[out->dtype];
        spec.row_args = fast;
    }
    *plan = (op_plan){c, execute, trace_quantize};
    return elementwise_plan(ctx, node, &c->sweep, &spec);
}

static dequantize_args dequantize_args_at(const conversion *c, size_t position)
{
    const size_t channel = channel_at(c, position);
    const float scale = channel_scale(&c->codes, channel);
    const int32_t zero_point = (int32_t)c->codes.quant.zero_points[channel];
    return (dequantize_args){scale, (float)-zero_point * scale, zero_point};
}

static void dequantize_fused(const row *r, dtype type)
{
    const dequantize_args *args = r->args;
    for (size_t i = 0; i < r->count; i++)
        ((float *)r->out)[i] =
            fmaf((float)element_integer(type, r->in[0], i), args->scale, args->offset);
}

static void dequantize_row(const row *r)
{
    const conversion *c = r->args;
    for (size_t done = 0; done < r->count;) {
        const size_t at = r->position + done;
        const bool distributes = at < c->distributed;
        size_t alike = distributes ? c->distributed - at : c->channel_span - at % c->channel_span;
        const dequantize_args args = dequantize_args_at(c, at);
        const row part = {smaller(alike, r->count - done),
                          {(const char *)r->in[0] + done * dtype_size(c->codes.dtype)},
                          (float *)r->out + done,
                          &args};
        if (distributes && c->is_fused)
            dequantize_fused(&part, c->codes.dtype);
        else
            (distributes ? c->offset : c->centred)(&part);
        done += part.count;
    }
}

static void trace_dequantize(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const conversion *c = state;
    const tensor *in = &node->in[0];
    const dequantize_args args = dequantize_args_at(c, index);
    float result;
    dequantize_row(
        &(row){1, {(const char *)in->data + index * dtype_size(in->dtype)}, &result, c, index});
    trace_element(trace, in, index);
    trace_constant_f32(trace, "input_scale", args.scale, "the size of one step");
    if (index < c->distributed) {
        trace_constant_f32(trace, "offset", args.offset, "-zero_point * scale");
        trace_f32(trace, "output", result, "input * scale + offset, rounded %s",
                  c->is_fused ? "once" : "after each step");
    } else {
        code_centred((int32_t)tensor_integer(in, index), args.zero_point, "input", trace);
        trace_f32(trace, "output", result, "times the scale");
    }
}

bool from_codes_plan(op_ctx *ctx, const op_node *node, op_plan *plan, size_t distributed)
{
    const tensor *in = &node->in[0];
    conversion *c = conversion_for(ctx, in);
    if (!c)
        return false;
    c->distributed = in->quant.count == 1 ? distributed : 0;
    c->is_fused = arithmetic_base(&node->arithmetic)->fuses_multiply_add;
    c->centred = KERNEL(ctx->isa, dequantize_centred)->on[in->dtype];
    c->offset = KERNEL(ctx->isa, dequantize_offset)->on[in->dtype];
    *plan = (op_plan){c, execute, trace_dequantize};
    return elementwise_plan(ctx, node, &c->sweep,
                            &(elementwise_spec){.row = dequantize_row, .row_args = c});
}
