#include <math.h>

#include "ops/dialects/tflite/shared/elementwise.h"

typedef struct {
    float min, max;
    int64_t num_bits;
    bool narrow_range;
} attrs;

typedef struct {
    float scale, low, high;
    op_arithmetic arithmetic;
} grid;

static grid grid_of(const op_node *node)
{
    const attrs *a = node->attrs;
    const float steps = (float)((1 << a->num_bits) - 1), scale = (a->max - a->min) / steps;
    const float zero_point = roundf(fminf(0 - a->min / scale, steps));
    return (grid){scale, (0 - zero_point) * scale, (steps - zero_point) * scale, node->arithmetic};
}

static float on_grid(float x, grid g, op_trace *trace)
{
    const float raised = g.low < x ? x : g.low, clamped = raised < g.high ? raised : g.high;
    const float steps = (clamped - g.low) * (1 / g.scale);
    const float result = arithmetic_multiply_add(&g.arithmetic, roundf(steps), g.scale, g.low);
    trace_constant_f32(trace, "scale", g.scale, "the range over the number of steps");
    trace_f32(trace, "clamped", clamped, "to the moved range, %g to %g", g.low, g.high);
    trace_f32(trace, "steps", steps, "above its lower end, times 1 / the scale");
    trace_f32(trace, "output", result, "rounded, times the scale, plus the lower end");
    return result;
}

UNARY_ROW(fake_quantize, grid, float, float, on_grid(x, args, NULL))

static void trace(const op_node *node, const void *state, size_t index, op_trace *steps)
{
    trace_element(steps, &node->in[0], index);
    on_grid((float)tensor_real(&node->in[0], index), grid_of(node), steps);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    if (a->narrow_range)
        return fail_attribute(ctx, "narrow_range",
                              "the kernel does not implement narrow_range; give false");
    if (a->min > 0 || a->max < 0 || a->min == a->max)
        return fail_attribute(ctx, "min", "min is %g and max is %g; give a range that holds 0",
                              a->min, a->max);
    return infer_like_input(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const grid args = grid_of(node);
    if (!elementwise_plan(ctx, node, plan, &(elementwise_spec){.row = fake_quantize, ARGS(args)}))
        return false;
    plan->trace = trace;
    return true;
}

const op_def tflite_fake_quant[] = {
    {
        .name = "FAKE_QUANT",
        .summary = "Rounds floats to the reals that codes of num_bits bits would stand for.",
        .notes = "The range is first moved so that 0 is one of those reals. Ties go away from "
                 "its lower end, and NaN gives that end. The kernel refuses narrow_range.",
        .verified = TFLITE_RUN,
        .meaning = "fake_quantize",
        .inputs = PORTS({"input"}),
        .outputs = PORTS({"output"}),
        .types[TYPE_T].accepted = ON_F32,
        .attrs = ATTRS(
            attrs, {ATTR(attrs, min, ATTR_F32), .samples = "-2|0|-6.3", .doc = "At most 0."},
            {ATTR(attrs, max, ATTR_F32), .samples = "2|6|0.7", .doc = "At least 0, and above min."},
            {ATTR(attrs, num_bits, ATTR_INT), .min = 1, .max = 16, .samples = "4|8|8|16",
             .doc = "The width of the codes."},
            {ATTR(attrs, narrow_range, ATTR_BOOL), .fallback = "false", .samples = "false",
             .doc = "Must be false."}),
        .infer = infer,
        .prepare = prepare,
    },
    {0},
};
