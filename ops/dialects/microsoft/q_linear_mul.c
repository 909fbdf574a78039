#include "ops/dialects/microsoft/shared/qlinear.h"
#include "ops/kernels/float_codes.h"

typedef struct {
    code_product_args row; /* first, so that the kernel can read it */
    dtype type;
} product;

static int32_t formula(const void *args, const int32_t *codes, size_t position, op_trace *trace)
{
    const product *p = args;
    const int32_t a = code_centred(codes[0], p->row.zero_points[0], "A", trace);
    const int32_t whole = a * code_centred(codes[1], p->row.zero_points[1], "B", trace);
    trace_integer(trace, "product", whole, "of the centred codes");
    trace_constant_f32(trace, "ratio", p->row.ratio, "A_scale * B_scale / C_scale");
    const float scaled = (float)whole * p->row.ratio, shifted = scaled + p->row.offset;
    trace_f32(trace, "scaled", scaled, "product * ratio");
    trace_f32(trace, "shifted", shifted, "plus C_zero_point, in FP32");
    return round_to_code(p->type, shifted, trace);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const coding a = coding_at(node, BINARY_A_SCALE), b = coding_at(node, BINARY_B_SCALE);
    const coding c = coding_at(node, BINARY_OUTPUT_SCALE);
    const product p = {
        {{a.zero_point, b.zero_point}, a.scale * b.scale / c.scale, (float)c.zero_point}, c.type};
    return elementwise_plan(
        ctx, node, plan,
        &(elementwise_spec){.row = KERNEL(ctx->isa, float_codes)->product[c.type],
                            .formula = formula,
                            ARGS(p),
                            .operands = {{&node->in[BINARY_A]}, {&node->in[BINARY_B]}}});
}

static void propose(op_draft *draft)
{
    const bool ties = draft_wants_ties(draft);
    draft_binary_shapes(draft);
    const double a = draft_coding(draft, BINARY_A_SCALE, 0.05, ties);
    const double b = draft_coding(draft, BINARY_B_SCALE, 0.05, ties);
    draft_coding(draft, BINARY_OUTPUT_SCALE, a * b * 100, ties);
}

const op_def microsoft_q_linear_mul[] = {
    {
        .name = "QLinearMul",
        .summary = "The product of two quantized tensors, with broadcasting, requantized.",
        .notes = "The product is scaled in FP32. The zero point is added before rounding, so a tie "
                 "goes to the even code.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "quantized_mul",
        QLINEAR_BINARY_PORTS,
        QLINEAR_TYPES,
        .infer = infer_qlinear_binary,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
