/* An FP32 node on a device that holds its operands or its result in fewer bits. */
#include "ops/core/cancel.h"
#include "ops/families/contraction/plan.h"
#include "ops/quant/habits.h"
#include "ops/runtime/arithmetics.h"
#include "ops/runtime/habits.h"

static bool is_real_operand(const op_node *node, size_t input)
{
    return node->in[input].dtype == DT_F32 &&
           !(port_at(node->def->inputs, input)->flags & PORT_VALUE);
}

/* A layer adds its bias to the accumulator, so that is no operand of the multiplier. */
static bool is_bias(const op_plan *plan, size_t input)
{
    const contraction_plan *layer = plan->state;
    return plan->trace == trace_contraction && layer->c.has_bias && layer->c.bias_port == input;
}

static bool narrow(op_ctx *ctx, held_precision precision, const tensor *from, float *to)
{
    const float *values = from->data;
    pacer pace = {ctx};
    for (size_t i = 0, count = tensor_count(from); i < count && keep_going(&pace, 1); i++)
        to[i] = held_real(precision, values[i]);
    return ctx_check_time(ctx);
}

static bool narrow_operands(op_ctx *ctx, const op_node *node, const op_plan *inner, op_node *held)
{
    *held = *node;
    held->in = ctx_copy(ctx, node->in, node->input_count * sizeof(tensor));
    for (size_t i = 0; held->in && i < node->input_count; i++)
        if (is_real_operand(node, i) && !is_bias(inner, i) &&
            !(tensor_allocate(ctx, &held->in[i]) &&
              narrow(ctx, node->arithmetic.habits.operands, &node->in[i], held->in[i].data)))
            return false;
    return held->in != NULL;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const op_plan *inner = state;
    op_node held;
    return narrow_operands(ctx, node, inner, &held) && inner->execute(ctx, &held, inner->state) &&
           narrow(ctx, node->arithmetic.habits.results, node->out, node->out->data);
}

static void trace_one(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const op_plan *inner = state;
    const device_habits *habits = &node->arithmetic.habits;
    op_node held;
    if (inner->trace && narrow_operands(trace->ctx, node, inner, &held))
        inner->trace(&held, inner->state, index, trace);
    trace_f32(trace, "held_output", ((const float *)node->out->data)[index],
              "rounded to %s; the operands were rounded to %s",
              held_precision_names[habits->results], held_precision_names[habits->operands]);
}

static bool bound_sums(op_ctx *ctx, const op_node *node, const void *state, double *const *atols)
{
    const op_plan *inner = state;
    return inner->bound_sums(ctx, node, inner->state, atols);
}

bool prepare_with_narrow_floats(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    /* The inner plan must not pack weights that are not rounded yet. */
    op_node unpacked = *node;
    unpacked.in = ctx_copy(ctx, node->in, node->input_count * sizeof(tensor));
    op_plan *inner = ctx_zeroed(ctx, 1, sizeof *inner);
    if (!unpacked.in || !inner)
        return false;
    for (size_t i = 0; i < node->input_count; i++)
        if (is_real_operand(node, i))
            unpacked.in[i].data = NULL;
    if (!prepare_as_claimed(ctx, &unpacked, inner))
        return false;
    *plan = (op_plan){inner, execute, trace_one, inner->bound_sums ? bound_sums : NULL};
    return true;
}
