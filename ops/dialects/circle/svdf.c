#include "ops/dialects/tflite/shared/svdf.h"
#include "ops/dialects/circle/shared/zero_state.h"
#include "ops/dialects/tflite/shared/recurrent.h"
#include "ops/families/restated.h"

extern const op_def tflite_svdf[];

static bool restate(op_ctx *ctx, op_node *node)
{
    return restate_from_zeros(ctx, node, tflite_svdf);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return restated_plan(ctx, node, plan, restate);
}

/* ONE has no kernel for FP32 input with integer weights. */
static bool infer(op_ctx *ctx, op_node *node)
{
    return require_type_for_input(ctx, node, &node->in[SVDF_FEATURE], DT_BIT(node->in->dtype)) &&
           tflite_svdf->infer(ctx, node);
}

static void propose(op_draft *draft)
{
    tflite_svdf->propose(draft);
}

const op_def circle_svdf[] = {
    {
        .name = "SVDF",
        .summary = "One step of a layer whose filters would remember their last feature values.",
        .notes = ZERO_STATE_NOTES "So only the newest of weights_time counts. INT8 input has INT16 "
                                  "weights_time and state, and no activation is applied to it.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "svdf_from_zeros",
        .inputs =
            PORTS({"input", .doc = "[batch, depth]"},
                  {"weights_feature", TYPE_U, .doc = "[filters, depth]"},
                  {"weights_time", TYPE_V, .doc = "[filters, memory], oldest first"},
                  {"bias", TYPE_W, PORT_OPTIONAL | PORT_IGNORES_QUANTIZATION, "[filters / rank]"},
                  {"state", TYPE_X, PORT_STATE, "[batch, filters * memory]"}),
        .outputs = PORTS({"output"}, {"new_state", TYPE_X, PORT_STATE}),
        .types = {[TYPE_T] = {.accepted = ON_F32 | ON_I8, .quantized = ON_I8},
                  [TYPE_U] = {.accepted = ON_F32 | ON_I8, .quantized = ON_I8},
                  [TYPE_V] = {.accepted = ON_F32 | ON_I16, .quantized = ON_I16},
                  [TYPE_W] = {.accepted = ON_F32 | ON_I32},
                  [TYPE_X] = {.accepted = ON_F32 | ON_I16, .quantized = ON_I16}},
        .attrs =
            ATTRS(svdf_attrs,
                  {ATTR(svdf_attrs, rank, ATTR_INT), .min = 1, .max = INT32_MAX, .samples = "1|2|3",
                   .doc = "So many neighbouring filters add up to one output."},
                  {ATTR(svdf_attrs, fused_activation_function, ATTR_ENUM),
                   .names = fused_activation_names, .fallback = "NONE",
                   .samples = "NONE|RELU|RELU6|TANH", .doc = "Applied to FP32 output."}),
        .rescales = true,
        .tolerance = RECURRENT_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
