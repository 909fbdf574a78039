#include <float.h>
#include <math.h>

#include "ops/dialects/tflite/shared/reductions.h"
#include "ops/families/lines.h"
#include "ops/families/tally.h"
#include "ops/kernels/nan.h"

const port_def reduction_inputs[] = {
    {"input"}, {"axis", TYPE_U, PORT_VALUE, "One axis or a list; may repeat."}, {0}};

const attr_def reduction_attrs[] = {
    {ATTR(reducer_options, keep_dims, ATTR_BOOL), .fallback = "false",
     .doc = "Reduced axes stay, with size 1."},
    {0},
};

bool reduction_axes(op_ctx *ctx, const op_node *node, axis_set *axes)
{
    const int_argument listed = argument_named(node, "axis");
    *axes = 0;
    return node->in[0].shape.rank == 0 ||
           resolve_repeatable_axes(ctx, &listed, node->in[0].shape.rank, axes);
}

void propose_reduction(op_draft *draft)
{
    tflite_propose_mean(draft);
    draft->out[0].quant = (quantization){0};
}

typedef struct {
    extreme_rule rule;
    float sign; /* a minimum is the maximum of the negated elements, negated */
} extreme_args;

static void float_extreme(const line *l)
{
    const extreme_args a = *(const extreme_args *)l->args;
    const float *in = l->in;
    float best = a.rule == EXTREME_FROM_LIMIT || l->length == 0 ? -FLT_MAX : a.sign * in[0];
    for (size_t i = 0; line_has(l, i); i++) {
        const float x = a.sign * in[i * l->step];
        if (a.rule == EXTREME_UNLESS_BETTER)
            best = best > x ? best : x;
        else
            best = x > best ? x : best;
    }
    *(float *)l->out = a.sign * best;
}

/* Unless a line has a NaN, which a tally passes on, or its extreme is infinite or 0, the order of
 * the steps does not matter. */
static void many_float_extremes(const line *first, size_t count)
{
    const bool seeks_maximum = ((const extreme_args *)first->args)->sign > 0;
    const tallier t =
        tallier_for(first->pace->ctx->isa, seeks_maximum ? TALLY_MAX : TALLY_MIN, DT_F32, false);
    float *out = first->out;
    tally_start(&t, out, count);
    if (first->step == 1)
        t.kernel->along(out, first->in, count, first->length);
    else
        tally_across(&t, (tally_span){out, first->in, 1, 0, count, 1, first->length, first->step},
                     first->pace);
    for (size_t k = 0; k < count; k++) {
        if (isfinite(out[k]) && out[k] != 0)
            continue;
        line l = *first;
        l.in = (const float *)first->in + k * (first->step == 1 ? first->length : 1);
        l.out = out + k;
        float_extreme(&l);
        out[k] = settled_f32(out[k]);
    }
}

/* An extreme has no steps to show, so its trace is the result. */
static void trace_extreme(const op_node *node, const void *state, size_t index, op_trace *steps)
{
    op_node again = *node;
    tensor result = node->out[0];
    op_plan plan;
    again.out = &result;
    if (tensor_allocate(steps->ctx, &result) &&
        extreme_plan(steps->ctx, node, &plan, EXTREME_FROM_LIMIT) &&
        plan.execute(steps->ctx, &again, plan.state))
        trace_integer(steps, "output", tensor_integer(&result, index), "%s", node->def->summary);
}

bool extreme_plan(op_ctx *ctx, const op_node *node, op_plan *plan, extreme_rule rule)
{
    const tally_kind kind = (tally_kind)node->def->variant;
    axis_set axes;
    if (!reduction_axes(ctx, node, &axes))
        return false;
    if (!dtype_is_float(node->in[0].dtype)) {
        if (!reduce_plan(ctx, node, plan, &(reduce_spec){.axes = axes, .kind = kind}))
            return false;
        plan->trace = trace_extreme;
        return true;
    }
    const extreme_args args = {rule, kind == TALLY_MAX ? 1 : -1};
    return lines_plan(ctx, plan,
                      &(line_spec){axes, .reduces = true, DT_F32, float_extreme, ARGS(args),
                                   many_float_extremes});
}

bool prepare_extreme(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    axis_set axes;
    if (!reduction_axes(ctx, node, &axes))
        return false;
    const bool reduces_all = __builtin_popcount(axes) == node->in[0].shape.rank;
    return require_one_quantization(ctx, node) && require_symmetric_int16(ctx, node) &&
           extreme_plan(ctx, node, plan, reduces_all ? EXTREME_FROM_FIRST : EXTREME_FROM_LIMIT);
}
