#include "ops/families/cast.h"
#include "ops/dialects/tflite/shared/complex.h"
#include "ops/dialects/tflite/shared/plain.h"
#include "ops/kernels/convert.h"

/* The schema's TensorType. */
static const char *const type_names[] = {"FLOAT32", "FLOAT16", "INT32",  "UINT8",     "INT64",
                                         "",        "BOOL",    "INT16",  "COMPLEX64", "INT8",
                                         "FLOAT64", "",        "UINT64", "",          "",
                                         "UINT32",  "UINT16",  "INT4",   "BFLOAT16",  NULL};

const attr_def tflite_cast_attrs[] = {
    {ATTR(cast_options, in_data_type, ATTR_ENUM), .names = type_names, .optional = true,
     .doc = "Ignored, as in the kernel."},
    {ATTR(cast_options, out_data_type, ATTR_ENUM), .names = type_names, .optional = true,
     .doc = "Serves if the output declares no datatype."},
    {0},
};

bool tflite_infer_cast(op_ctx *ctx, op_node *node)
{
    if (node->out[0].dtype == DT_NONE && node_has_attr(node, "out_data_type"))
        node->out[0].dtype =
            dtype_from_name(type_names[((const cast_options *)node->attrs)->out_data_type]);
    const tensor *out = &node->out[0];
    if (dtype_in(node->in[0].dtype, ON_NARROW) && !dtype_in(out->dtype, DT_BIT(DT_NONE) | ON_F32))
        return fail_datatype(ctx, out, "%s can be cast only to FP32; give that",
                             dtype_name(node->in[0].dtype));
    return infer_like_input(ctx, node);
}

bool tflite_prepare_cast(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const dtype from = node->in[0].dtype, to = node->out[0].dtype;
    if (from == DT_C64 || to == DT_C64)
        return complex_cast_plan(ctx, node, plan, tflite_prepare_cast);
    if (from == to || !(dtype_in(from, ON_NARROW) || dtype_in(to, ON_F16 | ON_BF16)))
        return cast_plan(ctx, node, plan);
    const elementwise_spec spec = {
        .row = KERNEL(ctx->isa, convert)->rows[dtype_carrier(from)][DT_F32], .result_lane = DT_F32};
    return elementwise_plan(ctx, node, plan, &spec);
}

void tflite_propose_cast(op_draft *draft)
{
    draft_unset(draft, "in_data_type");
    draft_unset(draft, "out_data_type");
    if (draft->is_example)
        draft->out[0].dtype = DT_I32;
    else if (draft->in[0].dtype != DT_BOOL && rng_one_in(draft->rng, 3)) {
        const double reach = (double)((uint64_t)1 << rng_between(draft->rng, 7, 40));
        draft_values(draft, &draft->in[0], -reach / 4, reach);
    }
}

const op_def tflite_cast[] = {
    {
        .name = "CAST",
        .summary = "The input in the output's datatype.",
        .notes = "Quantization is ignored: codes are converted as numbers. Floats round to "
                 "nearest, ties to even, and reach FP16 and BF16 through FP32. Integers keep "
                 "their low bits. Anything but a zero is true, NaN too. A complex number counts as "
                 "its real part. A float becomes an "
                 "integer toward zero. Where that does not fit, LiteRT saturates. In the other "
                 "runtimes the result is undefined, and opserve does as x86-64 does: it converts"
                 " to INT32 (for UINT32 and INT64, to INT64), which gives the lowest value for "
                 "NaN or an overflow, and keeps the low bits.",
        .verified = TFLITE_RUN,
        .meaning = "cast",
        .inputs = PORTS({"input", TYPE_T, PORT_IGNORES_QUANTIZATION}),
        .outputs = PORTS({"output", TYPE_U, PORT_IGNORES_QUANTIZATION}),
        .types[TYPE_T].accepted = (ON_ALL & ~(ON_U64 | ON_BF16)) | ON_C64,
        .types[TYPE_U].accepted = (ON_ALL & ~(ON_U64 | ON_BF16)) | ON_C64,
        .attrs = tflite_cast_attrs,
        .attrs_size = sizeof(cast_options),
        .infer = tflite_infer_cast,
        .prepare = tflite_prepare_cast,
        .propose = tflite_propose_cast,
    },
    {0},
};
