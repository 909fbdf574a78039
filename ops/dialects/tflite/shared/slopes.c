#include "ops/dialects/tflite/shared/slopes.h"

#include <math.h>

bool prelu_codes_plan(op_ctx *ctx, const op_node *node, op_plan *plan, ratio_precision positive,
                      ratio_precision negative)
{
    const tensor *alpha = &node->in[1];
    const float in = tensor_scale(&node->in[0]), out = tensor_scale(&node->out[0]);
    rescaler *negatives = ctx_alloc(ctx, alpha->quant.count, sizeof *negatives);
    for (size_t i = 0; negatives && i < alpha->quant.count; i++)
        negatives[i] = tflite_rescaler(node, negative, in, channel_scale(alpha, i), out);
    return negatives && code_slopes_plan(ctx, node, plan,
                                         tflite_rescaler(node, positive, in, 1, out), negatives);
}

void propose_prelu(op_draft *draft)
{
    tensor *alpha = &draft->in[1];
    const shape whole = draft->in[0].shape;
    propose_broadcast(draft);
    draft->in[0].shape = whole;
    if (whole.rank > 0 && (draft->is_example || rng_one_in(draft->rng, 2)))
        alpha->shape = (shape){1, {whole.dims[whole.rank - 1]}};
    if (tensor_is_quantized(alpha))
        draft_quantize(draft, alpha, ldexp(alpha->quant.scales[0], -ilogb(half_span(alpha))),
                       tensor_zero_point(alpha));
}
