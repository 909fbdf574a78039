#include "ops/dialects/onnx/shared/containers.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *input = &node->in[0];
    tensor *out = &node->out[0];
    if (input->dtype != DT_OPTIONAL) {
        out->dtype = input->dtype;
        out->held = input->held;
        out->shape = input->shape;
    } else if (input->data && container_count(input) > 0) {
        const tensor item = container_item(input, 0);
        infer_held(node, input, &item);
    } else {
        infer_held(node, input, NULL);
    }
    return true;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    tensor value = node->in[0];
    if (value.dtype == DT_OPTIONAL && container_is_empty(&value))
        return fail_data(ctx, &value, "%s is empty; ask OptionalHasElement first", value.name);
    if (value.held.is_sequence) {
        value.dtype = DT_SEQUENCE;
        value.held.is_sequence = false;
    } else if (value.dtype == DT_OPTIONAL) {
        value = container_item(&node->in[0], 0);
    }
    return copy_to_output(ctx, node, &value);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

static void propose(op_draft *draft)
{
    draft_optional_input(draft, 1);
    draft->out[0].dtype = DT_NONE;
}

enum { FIRST_VALUES = ONNX_TENSORS | ON_SEQUENCE, VALUES = ON_ALL | ON_NARROW | ON_SEQUENCE };

const op_def onnx_optional_get_element[] = {
    {
        .name = "OptionalGetElement",
        .versions = VERSIONS(
            /* Before opset 18 too, a Loop may pass on a plain value for an optional. */
            {15, .types[TYPE_T] = {FIRST_VALUES | ON_OPTIONAL}, .types[TYPE_U] = {FIRST_VALUES}},
            {28, .types[TYPE_T] = {VALUES | ON_OPTIONAL}, .types[TYPE_U] = {VALUES}}),
        .summary = "What an optional holds.",
        .notes =
            "An empty one is refused. From opset 18, a tensor or a sequence is returned as it is.",
        .verified = ONNX_VERIFIED,
        .meaning = "optional_get_element",
        .traits = OP_SIZES_OUTPUTS,
        .inputs = PORTS({"input"}),
        .outputs = PORTS({"output", TYPE_U}),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0}};
