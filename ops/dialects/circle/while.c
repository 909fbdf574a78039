#include "ops/dialects/tflite/shared/while.h"
#include "ops/core/control_flow.h"

const op_def circle_while[] = {
    {
        .name = "While",
        .summary = "Replaces its values by a subgraph's results, for as long as another says so.",
        .notes = "All values change at once, so unlike in tflite.WHILE a swap loses none.",
        .verified = "luci-interpreter: source read, not run. Results checked against TFLite Micro "
                    "on the same graphs.",
        .meaning = "loop",
        .traits = CALLS_SUBGRAPHS,
        .inputs = PORTS({"input", TYPE_T, PORT_PASSES_VALUES}),
        .outputs = PORTS({"output", TYPE_T, PORT_PASSES_VALUES}),
        .types[TYPE_T] = {ON_EVERY_VALUE},
        .attrs = ATTRS(while_options, {ATTR(while_options, cond_subgraph_index, ATTR_INT)},
                       {ATTR(while_options, body_subgraph_index, ATTR_INT)}),
        .infer = tflite_infer_while,
        .prepare = prepare_simultaneous_while,
    },
    {0},
};
