#include "ops/dialects/onnx/shared/containers.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    node->out[0].shape = (shape){0};
    return true;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *input = &node->in[0];
    *(uint8_t *)node->out[0].data =
        input->dtype == DT_OPTIONAL ? !container_is_empty(input) : tensor_is_present(input);
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

static void propose(op_draft *draft)
{
    draft_optional_input(draft, 0);
}

#define ANY_INPUT .inputs = PORTS({"input", TYPE_T, PORT_OPTIONAL})

const op_def onnx_optional_has_element[] = {
    {
        .name = "OptionalHasElement",
        .versions = VERSIONS(
            {15, .types[TYPE_T] = {ONNX_TENSORS | ON_CONTAINERS}, .inputs = PORTS({"input"})},
            {18, .types[TYPE_T] = {ONNX_TENSORS | ON_CONTAINERS}, ANY_INPUT},
            {28, .types[TYPE_T] = {ON_ALL | ON_NARROW | ON_CONTAINERS}, ANY_INPUT}),
        .summary = "Whether an optional holds something.",
        .notes = "A tensor or a sequence gives true, even before opset 18, since a Loop may pass "
                 "one on for an optional. From opset 18, no input gives false.",
        .verified = ONNX_VERIFIED,
        .meaning = "optional_has_element",
        .outputs = PORTS({"output", TYPE_U}),
        .types[TYPE_U] = {ON_BOOL},
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0}};
