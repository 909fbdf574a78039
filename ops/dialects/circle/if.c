#include "ops/core/control_flow.h"

const op_def circle_if[] = {
    {
        .name = "If",
        .summary = "The outputs of one of two subgraphs.",
        .verified = "luci-interpreter: source read, not run. Results checked against TensorFlow "
                    "Lite 2.19.1 on the same graphs.",
        .meaning = "if",
        .traits = CALLS_SUBGRAPHS,
        .inputs = PORTS({"cond", TYPE_U}, {"input", TYPE_T, PORT_PASSES_VALUES}),
        .outputs = PORTS({"output", TYPE_T, PORT_PASSES_VALUES}),
        .types = {[TYPE_T] = {ON_EVERY_VALUE}, [TYPE_U] = {ON_BOOL}},
        .attrs = ATTRS(branch_attrs,
                       {"then_subgraph_index", ATTR_INT, offsetof(branch_attrs, when_true)},
                       {"else_subgraph_index", ATTR_INT, offsetof(branch_attrs, when_false)}),
        .infer = infer_branch,
        .prepare = prepare_branch,
    },
    {0},
};
