#include "ops/dialects/tflite/shared/arg_max.h"
#include "ops/dialects/tflite/shared/moves.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    arg_spec spec = {.seeks_minimum = true};
    return resolve_node_axis(ctx, node, &spec.axis) && arg_plan(ctx, node, plan, spec);
}

const op_def tflite_arg_min[] = {
    {
        .name = "ARG_MIN",
        .summary = "The position of the first minimum along one axis.",
        .notes = "A NaN wins only if it comes first, and under litert only if all are NaN. "
                 "LiteRT's vector loop for the last axis has no rule for NaN.",
        .verified = TFLITE_RUN,
        .meaning = "arg_min",
        .inputs = PORTS({"input"}, {"axis", TYPE_U, PORT_VALUE}),
        .outputs = PORTS({"output", TYPE_V}),
        .types[TYPE_T] = {.accepted = ON_F32 | TFLITE_BYTES | ON_I32 | ON_BOOL,
                          .may_be_quantized = TFLITE_CODES},
        .types[TYPE_U].accepted = ON_I32 | ON_I64,
        .types[TYPE_V].accepted = ON_I32 | ON_I64,
        .attrs =
            ATTRS(arg_max_options,
                  {ATTR(arg_max_options, output_type, ATTR_ENUM), .names = index_datatype_names,
                   .optional = true, .doc = "If left out, the declared output's, or else INT64."}),
        .infer = tflite_infer_arg_max,
        .prepare = prepare,
        .propose = tflite_propose_arg_max,
    },
    {0},
};
