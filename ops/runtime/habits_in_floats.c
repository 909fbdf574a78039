/* A quantized node on a device that has only the operator's FP32 kernel. */
#include <math.h>

#include "ops/core/cancel.h"
#include "ops/quant/codes.h"
#include "ops/quant/rescale.h"
#include "ops/runtime/habits.h"
#include "ops/runtime/node.h"

static bool is_coded(const op_node *node, size_t input)
{
    return tensor_is_quantized(&node->in[input]);
}

static bool dequantize(op_ctx *ctx, const tensor *codes, tensor *reals)
{
    if (!tensor_allocate(ctx, reals))
        return false;
    const float scale = tensor_scale(codes);
    const int32_t zero_point = tensor_zero_point(codes);
    pacer pace = {ctx};
    for (size_t i = 0, count = tensor_count(codes); i < count && keep_going(&pace, 1); i++)
        ((float *)reals->data)[i] = (float)(tensor_integer(codes, i) - zero_point) * scale;
    return ctx_check_time(ctx);
}

static tensor as_reals(const tensor *codes)
{
    return (tensor){codes->name, codes->path, DT_F32, codes->shape};
}

/* The same use of the operator on FP32 tensors, which have no values yet. */
static bool float_twin(op_ctx *ctx, const op_node *node, op_node *twin)
{
    *twin = *node;
    twin->arithmetic = (op_arithmetic){0};
    twin->claim = NULL;
    twin->declared_output = DT_F32;
    twin->in = ctx_copy(ctx, node->in, node->input_count * sizeof(tensor));
    twin->out = ctx_alloc(ctx, 1, sizeof(tensor));
    if (!twin->in || !twin->out)
        return false;
    for (size_t i = 0; i < node->input_count; i++)
        if (is_coded(node, i))
            twin->in[i] = as_reals(&node->in[i]);
    *twin->out = as_reals(node->out);
    return true;
}

static bool run_twin(op_ctx *ctx, const op_node *node, const op_plan *plan, op_node *twin)
{
    if (!float_twin(ctx, node, twin))
        return false;
    for (size_t i = 0; i < node->input_count; i++)
        if (is_coded(node, i) && !dequantize(ctx, &node->in[i], &twin->in[i]))
            return false;
    return node_execute(ctx, twin, plan);
}

static int32_t quantize(const op_node *node, const code_range *range, float real, op_trace *trace)
{
    const float steps = real / tensor_scale(node->out);
    trace_f32(trace, "real", real, "the FP32 kernel's result on the dequantized inputs");
    trace_f32(trace, "scaled", steps, "divided by the output's scale; ties then go to even");
    return code_from(range, saturate_real_i32(nearbyintf(steps)), trace);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    op_node twin;
    if (!run_twin(ctx, node, state, &twin))
        return false;
    const code_range range = output_range(node);
    const float *reals = twin.out->data;
    pacer pace = {ctx};
    for (size_t i = 0, count = tensor_count(node->out); i < count && keep_going(&pace, 1); i++)
        element_set_bits(range.dtype, node->out->data, i,
                         (uint64_t)quantize(node, &range, reals[i], NULL));
    return ctx_check_time(ctx);
}

static void trace_one(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    op_node twin;
    const code_range range = output_range(node);
    if (run_twin(trace->ctx, node, state, &twin))
        quantize(node, &range, ((const float *)twin.out->data)[index], trace);
}

/* The inputs that are codes must be exactly those that have the output's type variable, or the
 * twin would mix datatypes that the operator never sees together. */
static bool has_float_twin(const op_node *node)
{
    if (node->output_count != 1 || node->out->quant.count != 1)
        return false;
    const type_variable type = node->def->outputs->type;
    for (size_t i = 0; i < node->input_count; i++) {
        const bool is_operand =
            tensor_is_present(&node->in[i]) && port_at(node->def->inputs, i)->type == type;
        if (node->in[i].quant.count != (is_operand ? 1u : 0u))
            return false;
    }
    return node_input_of(node, type) && dtype_in(DT_F32, node->def->types[type].accepted);
}

bool prepare_in_floats(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (!has_float_twin(node))
        return fail(ctx, ERR_UNSUPPORTED, "/arithmetic/in_floats",
                    "in_floats serves only an operator whose quantized inputs and output have one "
                    "datatype, and one scale each; leave it out");
    op_node twin;
    op_plan *inner = ctx_zeroed(ctx, 1, sizeof *inner);
    *plan = (op_plan){inner, execute, trace_one};
    return inner && float_twin(ctx, node, &twin) && node_prepare(ctx, &twin, inner);
}
