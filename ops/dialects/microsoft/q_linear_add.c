#include "ops/dialects/microsoft/shared/qlinear.h"
#include "ops/kernels/float_codes.h"

typedef struct {
    code_sum_args row; /* first, so that the kernel can read it */
    dtype type;
} sum;

static int32_t formula(const void *args, const int32_t *codes, size_t position, op_trace *trace)
{
    const sum *s = args;
    trace_constant_f32(trace, "first_ratio", s->row.ratios[0], "its scale / C_scale");
    trace_constant_f32(trace, "second_ratio", s->row.ratios[1], "its scale / C_scale");
    trace_constant_f32(trace, "offset", s->row.offset,
                       "C_zero_point - the sum of each input's ratio times its zero point");
    const float partial = fmaf((float)codes[1], s->row.ratios[1], s->row.offset);
    trace_f32(trace, "partial_sum", partial, "%d * second_ratio + offset, fused", codes[1]);
    const float total = fmaf((float)codes[0], s->row.ratios[0], partial);
    trace_f32(trace, "sum", total, "%d * first_ratio + partial_sum, fused", codes[0]);
    return round_to_code(s->type, total, trace);
}

/* onnxruntime's inner loop runs along the last axis that both operands have and that is longer than
 * 1, or else the first that both have. If A does not vary along it, the operands change places. */
static bool swaps_operands(const shape *a, const shape *b)
{
    const int shared = a->rank < b->rank ? a->rank : b->rank;
    int back = 0;
    while (back + 1 < shared && size_from_end(a, back) == 1 && size_from_end(b, back) == 1)
        back++;
    return size_from_end(a, back) == 1;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const bool swaps = swaps_operands(&node->in[BINARY_A].shape, &node->in[BINARY_B].shape);
    const size_t first = swaps ? BINARY_B : BINARY_A, second = swaps ? BINARY_A : BINARY_B;
    const coding a = coding_at(node, first + 1), b = coding_at(node, second + 1);
    const coding c = coding_at(node, BINARY_OUTPUT_SCALE);
    sum s = {{{a.scale / c.scale, b.scale / c.scale}}, c.type};
    s.row.offset = (float)c.zero_point - fmaf(s.row.ratios[0], (float)a.zero_point,
                                              s.row.ratios[1] * (float)b.zero_point);
    return elementwise_plan(
        ctx, node, plan,
        &(elementwise_spec){.row = KERNEL(ctx->isa, float_codes)->sum[c.type],
                            .formula = formula,
                            ARGS(s),
                            .operands = {{&node->in[first]}, {&node->in[second]}}});
}

static void propose(op_draft *draft)
{
    const bool ties = draft_wants_ties(draft);
    draft_binary_shapes(draft);
    const double a = draft_coding(draft, BINARY_A_SCALE, 0.05, ties);
    const double b = draft_coding(draft, BINARY_B_SCALE, 0.05, ties);
    draft_coding(draft, BINARY_OUTPUT_SCALE, a + b, ties);
}

const op_def microsoft_q_linear_add[] = {
    {
        .name = "QLinearAdd",
        .summary = "The sum of two quantized tensors, with broadcasting, requantized.",
        .notes =
            "The sum is two fused multiply-adds in FP32, as on x86-64 with AVX2. It includes the "
            "zero point, so a tie goes to the even code; QuantizeLinear rounds before it adds one. "
            "Where A is broadcast along the innermost axis, A and B change places, which can "
            "change a result that is all but a tie.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "quantized_add",
        QLINEAR_BINARY_PORTS,
        QLINEAR_TYPES,
        .infer = infer_qlinear_binary,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
