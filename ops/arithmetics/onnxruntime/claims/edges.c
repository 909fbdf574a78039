/* Sums of integers that overflow, the sign of a 16-bit NaN, and Dropout's early mask. */
#include "ops/core/claim.h"
#include "ops/dialects/onnx/shared/reduce.h"
#include "ops/families/strided.h"

static bool sums_signed_integers(const op_node *node)
{
    return dtype_in(node->in[0].dtype, ON_I32 | ON_I64) &&
           tensor_count(node->in) > tensor_count(node->out);
}

static int64_t saturated(double value, dtype type)
{
    const double bound = -(double)dtype_min(type);
    return value >= bound    ? (int64_t)dtype_max(type)
           : value <= -bound ? dtype_min(type)
                             : (int64_t)value;
}

static bool sum_in_fp64(op_ctx *ctx, const op_node *node, const void *state)
{
    const axis_view *view = state;
    const tensor *out = &node->out[0];
    const void *terms = view_elements(ctx, view, node->in, out->dtype);
    for (size_t line = 0; terms && line < view->outer; line++) {
        double sum = 0;
        for (size_t i = 0; i < view->length; i++)
            sum += element_real(out->dtype, terms, line * view->length + i);
        element_set_bits(out->dtype, out->data, line, (uint64_t)saturated(sum, out->dtype));
    }
    return terms != NULL;
}

static bool prepare_sum(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    axis_set axes;
    if (!onnx_reduced_axes(ctx, node, &axes))
        return false;
    const axis_view view = view_along(&node->in[0].shape, axes, true);
    *plan = (op_plan){ctx_copy(ctx, &view, sizeof view), sum_in_fp64};
    return plan->state != NULL;
}

static bool has_16_bit_floats(const op_node *node)
{
    return dtype_in(node->in[0].dtype, ON_F16 | ON_BF16);
}

static bool sign_without_nan(op_ctx *ctx, const op_node *node, const void *state)
{
    for (size_t i = 0, count = tensor_count(node->in); i < count; i++) {
        const double x = tensor_real(node->in, i);
        element_set_real(node->out->dtype, node->out->data, i, (x > 0) - (x < 0));
    }
    return true;
}

static bool prepare_sign(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    *plan = (op_plan){.execute = sign_without_nan};
    return true;
}

/* Until training came to Dropout, ONNX did not say what the mask holds. */
static bool has_early_mask(const op_node *node)
{
    enum { OPSET_OF_TRAINING = 12 };
    return node->output_count > 1 && node->def->since < OPSET_OF_TRAINING;
}

static bool prepare_empty_mask(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const uint64_t zero = 0;
    const strided_move moves[] = {move_whole(&node->in->shape),
                                  {.output = 1, .constant = &zero, .extent = node->in->shape}};
    return strided_plan(ctx, plan, moves, COUNT_OF(moves));
}

const op_claim onnxruntime_edges_claims[] = {
    {"onnx.Dropout", .takes = has_early_mask, .prepare = prepare_empty_mask},
    {"onnx.ReduceSum", .takes = sums_signed_integers, .prepare = prepare_sum},
    {"onnx.Sign", .takes = has_16_bit_floats, .prepare = prepare_sign},
    {0},
};
