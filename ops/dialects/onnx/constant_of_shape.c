#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/layout.h"

typedef struct {
    const tensor *value;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *value = ((const attrs *)node->attrs)->value;
    if (value && tensor_count(value) != 1)
        return fail_attribute(ctx, "value", "value has shape %s; give one element",
                              shape_phrase(&value->shape).text);
    int_argument sizes = argument_named(node, "input");
    node->out[0].dtype = value ? value->dtype : DT_F32;
    return argument_as_shape(ctx, &node->out[0], &sizes, 0, &node->out[0].shape);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const float zero = 0;
    const tensor *value = ((const attrs *)node->attrs)->value;
    strided_move move = {.constant = value ? value->data : &zero, .extent = node->out[0].shape};
    return strided_plan(ctx, plan, &move, 1);
}

static void propose(op_draft *draft)
{
    shape wanted = draft->in[0].shape;
    draft_argument(draft, "input", wanted.dims, (size_t)wanted.rank);
    tensor *value = ctx_copy(draft->ctx, &draft->out[0], sizeof *value);
    if (value && !rng_one_in(draft->rng, 8)) {
        value->shape = (shape){1, {1}};
        draft_values(draft, value, -9, 9);
        draft_set(draft, (attr_value){"value", VALUE_TENSOR, .tensor = value});
    }
}

const op_def onnx_constant_of_shape[] = ONNX_VERSIONS(
    (SINCE(9, ONNX_TENSORS), SINCE(20, ON_ALL)), .name = "ConstantOfShape",
    .summary = "A tensor of the shape that the input lists, filled with one value.",
    .verified = ONNX_VERIFIED, .meaning = "constant_of_shape",
    .inputs = PORTS({"input", TYPE_U, PORT_VALUE}), .outputs = PORTS({"output"}),
    .types[TYPE_U].accepted = ON_I64,
    .attrs = ATTRS(attrs, {ATTR(attrs, value, ATTR_TENSOR), .optional = true,
                           .doc = "One element, which sets the datatype; FP32 0 if left out."}),
    .infer = infer, .prepare = prepare, .propose = propose);
