#include "ops/dialects/tflite/shared/reductions.h"

const op_def circle_cumsum[] = {
    {
        .name = "CumSum",
        .summary = "The running sum along one axis.",
        .notes = "Floats are summed in FP32, in order, and integers wrap. The kernel aborts on a "
                 "negative axis, which opserve counts from the end.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "cumulative_sum",
        .inputs = PORTS({"input"}, {"axis", TYPE_U, PORT_VALUE}),
        .outputs = PORTS({"output"}),
        .types[TYPE_T].accepted = ON_F32 | ON_I32 | ON_I64,
        .types[TYPE_U].accepted = ON_I32,
        .attrs = tflite_cumsum_attrs,
        .attrs_size = sizeof(cumsum_options),
        .infer = tflite_infer_cumsum,
        .prepare = tflite_prepare_cumsum,
        .propose = tflite_propose_cumsum,
    },
    {0},
};
