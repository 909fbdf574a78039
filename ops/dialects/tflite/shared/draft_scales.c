#include "ops/dialects/tflite/shared/draft_scales.h"

#include <math.h>

#include "ops/families/broadcast.h"

double half_span(const tensor *t)
{
    return tensor_is_quantized(t) ? ldexp(tensor_scale(t), 8 * (int)dtype_size(t->dtype) - 1) : 0;
}

void draft_output_reach(op_draft *draft, double reach)
{
    tensor *out = &draft->out[0];
    if (!tensor_is_quantized(out) || !(reach > 0))
        return;
    int exponent = ilogb(reach / half_span(out)) + (int)rng_between(draft->rng, 0, 1);
    draft_quantize(draft, out, ldexp(out->quant.scales[0], exponent), tensor_zero_point(out));
}

void propose_product(op_draft *draft)
{
    propose_broadcast(draft);
    draft_output_reach(draft, half_span(&draft->in[0]) * half_span(&draft->in[1]));
}

void draft_scales_along(op_draft *draft, tensor *t, int axis)
{
    const size_t count = (size_t)t->shape.dims[axis];
    double *scales = ctx_alloc(draft->ctx, count, sizeof *scales);
    int64_t *zero_points = ctx_alloc(draft->ctx, count, sizeof *zero_points);
    if (!scales || !zero_points || count == 0 || !tensor_is_quantized(t))
        return;
    for (size_t i = 0; i < count; i++) {
        scales[i] = t->quant.scales[0] * (double)rng_between(draft->rng, 4, 16) / 8;
        zero_points[i] = t->quant.zero_points[0] / rng_between(draft->rng, 1, 3);
    }
    t->quant = (quantization){count, true, axis, scales, zero_points};
}

void draft_channel_scales(op_draft *draft, tensor *t)
{
    if (!draft->is_example && t->shape.rank > 0 && rng_one_in(draft->rng, 5))
        draft_scales_along(draft, t, (int)rng_between(draft->rng, 0, t->shape.rank - 1));
}
