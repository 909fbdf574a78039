#include <float.h>

#include "ops/dialects/microsoft/shared/qlinear.h"
#include "ops/families/lines.h"
#include "ops/families/reduce.h"
#include "ops/kernels/math64.h"

enum { FIRST_OPSET_WITH_ONE_AXIS = 13 };

typedef struct {
    int64_t opset, axis;
} attrs;

typedef struct {
    float powers[256]; /* by how far a code lies below its row's greatest */
    float steps;       /* in a probability of 1 */
    int32_t zero_point, lowest, highest;
    dtype type;
} softmax;

/* The powers are scaled up until a row's sum is within e^5 of the largest FP32 number. */
static void fill_powers(float scale, size_t length, float powers[256])
{
    const double headroom = 5;
    const float largest_term = FLT_MAX / (float)length;
    const double shift = fmax(0, (float)log_f64(largest_term) - headroom) / scale;
    for (int below = 0; below < 256; below++)
        powers[below] = (float)exp_f64((shift - below) * scale);
}

static double quotient_of(const softmax *s, float power, float sum)
{
    return (double)power * s->steps / sum;
}

/* NaN, from a scale that is not positive and finite, gives the lowest code. */
static int32_t code_of(const softmax *s, double quotient)
{
    const double code = rint(quotient) + s->zero_point;
    return code >= s->highest ? s->highest : code > s->lowest ? (int32_t)code : s->lowest;
}

static void trace_row(const line *l, int greatest, float sum)
{
    const softmax *s = l->args;
    const int32_t code = (int32_t)element_integer(s->type, l->in, l->traced * l->step);
    const float power = s->powers[greatest - code];
    const double quotient = quotient_of(s, power, sum);
    trace_integer(l->trace, "X", code, "element %zu of its row", l->traced);
    trace_integer(l->trace, "greatest", greatest, "of the row's %zu codes", l->length);
    trace_table(l->trace, "table", DT_F32, s->powers, COUNT_OF(s->powers),
                "e^(-i * X_scale), times a factor that the row's length decides");
    trace_f32(l->trace, "power", power, "entry %d of the table", greatest - code);
    trace_f32(l->trace, "sum", sum, "of the row's powers, in order");
    trace_constant_f32(l->trace, "steps", s->steps, "1 / y_scale, rounded down");
    trace_f64(l->trace, "quotient", quotient, "power * steps / sum");
    trace_integer(l->trace, "output", code_of(s, quotient),
                  "rounded to the nearest even, plus y_zero_point, saturated");
}

static void run_row(const line *l)
{
    const softmax *s = l->args;
    const uint8_t *in = l->in;
    uint8_t *out = l->out;
    /* With its sign flipped, an INT8 code is 128 more, and orders as a byte. */
    const int flip = s->type == DT_I8 ? 0x80 : 0;
    int top = 0;
    for (size_t i = 0; line_has(l, i); i++)
        top = (in[i * l->step] ^ flip) > top ? in[i * l->step] ^ flip : top;
    float sum = 0;
    for (size_t i = 0; line_has(l, i); i++)
        sum += s->powers[top - (in[i * l->step] ^ flip)];
    for (size_t i = 0; line_has(l, i); i++)
        out[i * l->step] =
            (uint8_t)code_of(s, quotient_of(s, s->powers[top - (in[i * l->step] ^ flip)], sum));
    if (l->trace)
        trace_row(l, top - flip, sum);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    int axis;
    return (node->in[0].shape.rank == RANK_UNKNOWN || resolve_node_axis(ctx, node, &axis)) &&
           infer_qlinear_unary(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    int axis;
    if (!resolve_node_axis(ctx, node, &axis))
        return false;
    const bool has_one_axis = ((const attrs *)node->attrs)->opset >= FIRST_OPSET_WITH_ONE_AXIS;
    const axis_set axes = (has_one_axis ? 1 : ~(axis_set)0) << axis;
    const coding y = coding_at(node, UNARY_OUTPUT_SCALE);
    softmax s = {.steps = floorf(1 / y.scale),
                 .zero_point = y.zero_point,
                 .lowest = (int32_t)dtype_min(y.type),
                 .highest = (int32_t)dtype_max(y.type),
                 .type = y.type};
    fill_powers(coding_at(node, UNARY_INPUT_SCALE).scale, reduced_count(&node->in[0].shape, axes),
                s.powers);
    return lines_plan(ctx, plan, &(line_spec){axes, .lane = y.type, .run = run_row, ARGS(s)});
}

static void propose(op_draft *draft)
{
    const shape x = draft->in[0].shape = draft_shape(draft, 1, MAX_RANK);
    draft_set_int(draft, "axis", draft_axis(draft, x.rank));
    draft_unary_codings(draft, 0.125);
    if (!draft->is_example && rng_one_in(draft->rng, 2))
        return;
    /* What the quantizer writes. */
    const double lowest = (double)dtype_min(draft->in[0].dtype);
    draft_values(draft, &draft->in[UNARY_OUTPUT_SCALE], 0x1p-8, 0x1p-8);
    draft_values(draft, &draft->in[UNARY_OUTPUT_SCALE + 1], lowest, lowest);
}

const op_def microsoft_q_linear_softmax[] = {
    {
        .name = "QLinearSoftmax",
        .summary = "e^x over the sum of e^x in its row, of a quantized tensor, requantized.",
        .notes =
            "The powers come from an FP32 table, and are summed in order. Each is multiplied by "
            "1 / y_scale, rounded down to a whole number, and divided by the sum in FP64. Ties go "
            "to "
            "even.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "quantized_softmax",
        .inputs =
            PORTS({"X"}, SCALE_PORT("X_scale"), ZERO_POINT_PORT("x_zero_point", PORT_OPTIONAL),
                  SCALE_PORT("y_scale"), ZERO_POINT_PORT("y_zero_point", 0)),
        .outputs = PORTS({"Y"}),
        QLINEAR_TYPES,
        .attrs =
            ATTRS(attrs,
                  {ATTR(attrs, opset, ATTR_INT), .samples = "13|13|11",
                   .doc = "That of the Softmax that it stands for. Below 13, a row runs over "
                          "`axis` and all later axes."},
                  {ATTR(attrs, axis, ATTR_INT), .fallback = "-1", .doc = "The axis of a row."}),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
