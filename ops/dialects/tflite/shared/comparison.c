#include <math.h>

#include "ops/dialects/tflite/shared/comparison.h"
#include "ops/families/strings.h"
#include "ops/kernels/logic.h"

enum { FRACTION_BITS = 8 };

bool plain_comparison_plan(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (node->in[0].dtype == DT_BYTES)
        return string_equality_plan(ctx, node, plan, node->def->variant == IS_NOT_EQUAL);
    const row_kernel *const kernels[] = {
        [IS_EQUAL] = KERNEL(ctx->isa, is_equal),
        [IS_NOT_EQUAL] = KERNEL(ctx->isa, is_not_equal),
        [IS_LESS] = KERNEL(ctx->isa, is_less),
        [IS_LESS_OR_EQUAL] = KERNEL(ctx->isa, is_less_or_equal),
        [IS_GREATER] = KERNEL(ctx->isa, is_greater),
        [IS_GREATER_OR_EQUAL] = KERNEL(ctx->isa, is_greater_or_equal),
    };
    return kernel_plan(ctx, node, plan, kernels[node->def->variant]);
}

typedef struct {
    relation relation;
    int32_t zero_points[2];
    rescaler scales[2];
} comparison_args;

static int32_t formula(const void *args, const int32_t *codes, size_t position, op_trace *trace)
{
    static const char *const labels[] = {"input1", "input2"};
    const comparison_args *a = args;
    int32_t reals[2];
    for (size_t i = 0; i < 2; i++) {
        const int32_t centred = code_centred(codes[i], a->zero_points[i], labels[i], trace);
        reals[i] = rescale(&a->scales[i], centred * (1 << FRACTION_BITS), labels[i], trace);
    }
    const int32_t x = reals[0], y = reals[1];
    const bool holds[] = {[IS_EQUAL] = x == y,
                          [IS_NOT_EQUAL] = x != y,
                          [IS_LESS] = x<y, [IS_LESS_OR_EQUAL] = x <= y, [IS_GREATER] = x> y,
                          [IS_GREATER_OR_EQUAL] = x >= y};
    trace_integer(trace, "output", holds[a->relation], "from %d and %d, the reals in 256ths", x, y);
    return holds[a->relation];
}

static bool compare_codes(const comparison_args *args, int32_t first, int32_t second)
{
    return formula(args, (const int32_t[]){first, second}, 0, NULL);
}

BINARY_ROW(compare_i8, comparison_args, int8_t, uint8_t, compare_codes(&args, x, y))
BINARY_ROW(compare_u8, comparison_args, uint8_t, uint8_t, compare_codes(&args, x, y))
BINARY_ROW(compare_i16, comparison_args, int16_t, uint8_t, compare_codes(&args, x, y))

bool scaled_comparison_plan(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    comparison_args args = {(relation)node->def->variant};
    for (size_t i = 0; i < 2; i++) {
        if (!tensor_is_quantized(&node->in[i]))
            return fail_quantization(ctx, &node->in[i],
                                     "only one input is quantized; quantize both or neither");
        args.zero_points[i] = tensor_zero_point(&node->in[i]);
        args.scales[i] = rescaler_for(&node->arithmetic, ROUND_DOUBLE, tensor_scale(&node->in[i]));
    }
    const dtype type = node->in[0].dtype;
    row_fn *const compare = type == DT_I8 ? compare_i8 : type == DT_U8 ? compare_u8 : compare_i16;
    return formula_plan(ctx, node, plan,
                        &(elementwise_spec){.formula = formula, .row = compare, ARGS(args)});
}

bool prepare_comparison(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (dtype_in(node->in[0].dtype, TFLITE_BYTES))
        return scaled_comparison_plan(ctx, node, plan);
    return plain_comparison_plan(ctx, node, plan);
}

void propose_comparison(op_draft *draft)
{
    propose_broadcast(draft);
    if (!draft->is_example && rng_one_in(draft->rng, 3))
        return;
    if (rng_one_in(draft->rng, 2))
        draft->in[1].quant = draft->in[0].quant;
    for (tensor *in = draft->in; in < draft->in + 2; in++) {
        const double zero = tensor_is_quantized(in) ? tensor_zero_point(in) : 0;
        draft_values(draft, in, zero - 3, zero + 3);
        for (size_t i = 0; in->data && dtype_is_float(in->dtype) && i < tensor_count(in); i++)
            element_set_real(in->dtype, in->data, i, roundf((float)tensor_real(in, i)));
    }
}
