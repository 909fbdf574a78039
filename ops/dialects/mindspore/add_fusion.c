#include "ops/dialects/mindspore/shared/mindspore.h"
#include "ops/kernels/fusion.h"

typedef struct {
    int activation_type;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    int activation = ((const attrs *)node->attrs)->activation_type;
    const fused_kernels *add = KERNEL(ctx->isa, fused_add);
    const row_kernel *kernel = activation == MINDSPORE_NO_ACTIVATION ? &add->plain
                               : activation == MINDSPORE_RELU        ? &add->relu
                               : activation == MINDSPORE_RELU6       ? &add->relu6
                                                                     : NULL;
    if (!kernel)
        return fail_attribute(ctx, "activation_type",
                              "activation_type %s (%d) has no kernel in MindSpore; give "
                              "NO_ACTIVATION, RELU or RELU6",
                              mindspore_activations[activation], activation);
    return elementwise_plan(ctx, node, plan, &(elementwise_spec){.kernel = kernel});
}

const op_def mindspore_add_fusion[] = {
    {
        .name = "AddFusion",
        .summary = "x + y with broadcasting, then the activation.",
        .notes = "opserve's own rules, where MindSpore has none or several: integer sums wrap "
                 "before the activation; RELU and RELU6 turn NaN and -0 into +0; an unknown size "
                 "against a known one gives the known one.",
        .verified = MINDSPORE_SOURCE_READ,
        .meaning = "add",
        .inputs = PORTS({"x"}, {"y"}),
        .outputs = PORTS({"output"}),
        .types[TYPE_T] = {.accepted = MINDSPORE_NUMERIC},
        .attrs = ATTRS(attrs, {ATTR(attrs, activation_type, ATTR_ENUM),
                               .names = mindspore_activations, .fallback = "NO_ACTIVATION",
                               .doc = "Any serves for shapes; NO_ACTIVATION, RELU and RELU6 run.",
                               .role = ROLE_ACTIVATION, .samples = "NO_ACTIVATION|RELU|RELU6"}),
        .infer = infer_broadcast,
        .prepare = prepare,
        .propose = propose_broadcast,
    },
    {0},
};
