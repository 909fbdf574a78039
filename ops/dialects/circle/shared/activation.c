#include "ops/dialects/circle/shared/activation.h"

bool require_circle_activation(op_ctx *ctx, int activation)
{
    return activation != FUSED_SIGN_BIT ||
           fail_attribute(ctx, "fused_activation_function",
                          "ONE has no fused SIGN_BIT; give NONE, RELU, RELU_N1_TO_1 or RELU6");
}

bool circle_fused_range(op_ctx *ctx, const op_node *node, int activation, code_range *range)
{
    if (!require_circle_activation(ctx, activation) ||
        !fused_code_range(ctx, node, activation, range))
        return false;
    if (range->min < 0 && range->min == dtype_min(range->dtype))
        range->min++;
    return true;
}
