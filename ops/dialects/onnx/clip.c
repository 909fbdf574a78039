#include <float.h>

#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/kernels/arithmetic.h"

typedef struct {
    float min, max;
} attrs;

static const port_def inputs[] = {
    {"input"},
    {"min", TYPE_T, PORT_OPTIONAL | PORT_VALUE},
    {"max", TYPE_T, PORT_OPTIONAL | PORT_VALUE},
    {0},
};

static bool infer(op_ctx *ctx, op_node *node)
{
    for (const tensor *bound = &node->in[1]; bound < node->in + node->input_count; bound++)
        if (tensor_is_present(bound) && shape_is_known(&bound->shape) &&
            (bound->shape.rank > 1 || tensor_count(bound) != 1))
            return fail_shape(ctx, bound, "%s has shape %s; give a scalar", bound->name,
                              shape_phrase(&bound->shape).text);
    return infer_like_input(ctx, node);
}

static clamp_args bounds_from_inputs(const op_node *node)
{
    static const double largest[DT_COUNT] = {
        [DT_F16] = 65504, [DT_BF16] = 0x1.fep127, [DT_F32] = FLT_MAX, [DT_F64] = DBL_MAX};
    const tensor *min = &node->in[1], *max = &node->in[2];
    const dtype type = node->in[0].dtype;
    if (dtype_in(type, ON_FLOATS))
        return (clamp_args){.low = tensor_is_present(min) ? tensor_real(min, 0) : -largest[type],
                            .high = tensor_is_present(max) ? tensor_real(max, 0) : largest[type]};
    return (clamp_args){
        .low_integer = tensor_is_present(min) ? tensor_integer(min, 0) : dtype_min(type),
        .high_integer = tensor_is_present(max) ? tensor_integer(max, 0) : (int64_t)dtype_max(type)};
}

static void propose(op_draft *draft)
{
    for (size_t i = 1; i < draft->call.input_count; i++)
        draft->in[i].shape = (shape){0};
    if (!draft->is_example || draft->def->attrs)
        return;
    for (size_t i = 1; i <= 2; i++) {
        draft->in[i].dtype = draft->in[0].dtype;
        draft_values(draft, &draft->in[i], 2.0 * (double)(i - 1), 2.0 * (double)(i - 1));
    }
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    clamp_args args = node->def->attrs ? (clamp_args){a->min, a->max} : bounds_from_inputs(node);
    elementwise_spec spec = {
        .kernel = KERNEL(ctx->isa, clamp), ARGS(args), .operands = {{&node->in[0]}}};
    return elementwise_plan(ctx, node, plan, &spec);
}

const op_def onnx_clip[] = ONNX_VERSIONS(
    (SINCE(6, ON_IEEE_FLOATS, .inputs = PORTS({"input"}),
           .attrs = ATTRS(attrs,
                          {ATTR(attrs, min, ATTR_ANY_F32), .fallback = "-3.4028235e38",
                           .doc = "The lower bound.", .samples = "-1|0|0.3|2"},
                          {ATTR(attrs, max, ATTR_ANY_F32), .fallback = "3.4028235e38",
                           .doc = "The upper bound.", .samples = "1|6|2.7"})),
     SINCE(11, ON_IEEE_FLOATS, .inputs = inputs), SINCE(12, ONNX_NUMBERS, .inputs = inputs),
     SINCE(13, ONNX_NUMBERS | ON_BF16, .inputs = inputs)),
    .name = "Clip", .summary = "The input, raised to min and then lowered to max.",
    .notes = "The bounds are attributes up to opset 10 and scalar inputs from 11. One that is left "
             "out is the datatype's lowest or highest finite value (up to opset 10, FP32's), so an "
             "infinity is clipped too. If min is above max, the result is max. A NaN input passes, "
             "and a NaN bound does nothing. In BF16 onnxruntime applies no bound that is left out.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "clip", .outputs = PORTS({"output"}),
    .infer = infer, .prepare = prepare, .propose = propose);
