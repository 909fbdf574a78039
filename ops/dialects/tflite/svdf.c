#include "ops/dialects/tflite/shared/svdf.h"

#include "ops/dialects/tflite/shared/recurrent.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *in = node->in;
    const bool is_float = in->dtype == DT_F32;
    if (!is_float && ((const svdf_attrs *)node->attrs)->fused_activation_function != FUSED_RELU)
        return fail_attribute(ctx, "fused_activation_function",
                              "the INT8 kernel insists on RELU, though it applies none; give RELU");
    return (is_float || require_type_for_input(ctx, node, &in[SVDF_FEATURE], ON_I8)) &&
           require_type_for_input(ctx, node, &in[SVDF_TIME],
                                  is_float ? DT_BIT(in[SVDF_FEATURE].dtype) : ON_I16) &&
           require_type_for_input(ctx, node, &in[SVDF_BIAS], is_float ? ON_F32 : ON_I32) &&
           require_type_for_input(ctx, node, &in[SVDF_STATE], is_float ? ON_F32 : ON_I16) &&
           infer_svdf_shapes(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return svdf_plan(ctx, node, plan, (svdf_state_rules){0});
}

static void draft_codes(op_draft *draft)
{
    tensor *in = draft->in;
    const dtype wide = rng_one_in(draft->rng, 3) ? DT_I8 : DT_I16;
    const double reach = wide == DT_I8 ? 100 : 2000;
    const double terms = (double)(in[SVDF_TIME].shape.dims[1] + 1);
    in[SVDF_INPUT].dtype = in[SVDF_FEATURE].dtype = DT_I8;
    in[SVDF_TIME].dtype = in[SVDF_STATE].dtype = wide;
    in[SVDF_BIAS].dtype = DT_I32;
    for (size_t i = 0; i <= SVDF_STATE; i++)
        in[i].data = NULL;
    draft_codes_near(draft, in, 0.02, rng_between(draft->rng, -20, 20), 100);
    draft_codes_near(draft, &in[SVDF_FEATURE], 0.004, 0, 127);
    draft_codes_near(draft, &in[SVDF_TIME], 1 / reach, 0, reach);
    draft_codes_near(draft, &in[SVDF_STATE], 3 / reach,
                     wide == DT_I8 ? rng_between(draft->rng, -9, 9) : 0, reach);
    draft_values(draft, &in[SVDF_BIAS], -reach * reach, reach * reach);
    if (tensor_is_quantized(&in[SVDF_TIME]) && tensor_is_quantized(&in[SVDF_STATE]))
        draft_quantize(draft, &in[SVDF_BIAS],
                       tensor_scale(&in[SVDF_TIME]) * tensor_scale(&in[SVDF_STATE]), 0);
    const int64_t zero_point = rng_between(draft->rng, -20, 20);
    draft_quantize(draft, draft->out, (float)(sqrt(terms) * rng_real(draft->rng, 0.03, 0.06)),
                   zero_point);
    draft_set_text(draft, "fused_activation_function", "RELU");
}

static void propose(op_draft *draft)
{
    const svdf_attrs *attrs = draft_attrs(draft);
    if (!attrs || attrs->rank > draft->max_size)
        return;
    tensor *in = draft->in;
    const bool is_float = in->dtype == DT_F32, has_bias = tensor_is_present(&in[SVDF_BIAS]);
    const dtype weights =
        is_float && !draft->is_example && rng_one_in(draft->rng, 2) ? DT_I8 : DT_F32;
    const int64_t batches = rng_between(draft->rng, 1, 2), depth = draft_size(draft);
    const int64_t units = rng_between(draft->rng, 1, draft->is_example ? 2 : 6);
    const int64_t filters = units * attrs->rank, memory = rng_between(draft->rng, 1, 5);
    draft_reals(draft, in, DT_F32, (shape){2, {batches, depth}}, 2);
    draft_reals(draft, &in[SVDF_FEATURE], weights, (shape){2, {filters, depth}}, 0.5);
    draft_reals(draft, &in[SVDF_TIME], weights, (shape){2, {filters, memory}}, 1);
    draft_reals(draft, &in[SVDF_BIAS], DT_F32, (shape){1, {units}}, 1);
    draft_reals(draft, &in[SVDF_STATE], DT_F32, (shape){2, {batches, filters * memory}}, 2);
    draft_omit(&draft->out[0]);
    draft_omit(&draft->out[1]);
    if (!is_float)
        draft_codes(draft);
    if (!has_bias)
        draft_omit(&in[SVDF_BIAS]);
}

const op_def tflite_svdf[] = {
    {
        .name = "SVDF",
        .summary = "One step of a layer whose filters remember their last few feature values.",
        .notes =
            RECURRENT_NOTES "INT8 input has INT16 weights_time and state, and no activation is "
                            "applied to it. TFLite Micro also takes those two as INT8.",
        .verified = TFLITE_RUN,
        .meaning = "svdf",
        .inputs =
            PORTS({"input", .doc = "[batch, depth]"},
                  {"weights_feature", TYPE_U, .doc = "[filters, depth]"},
                  {"weights_time", TYPE_V, .doc = "[filters, memory], oldest first"},
                  {"bias", TYPE_W, PORT_OPTIONAL | PORT_IGNORES_QUANTIZATION, "[filters / rank]"},
                  {"state", TYPE_X, PORT_STATE, "[batch, filters * memory]"}),
        .outputs = PORTS({"output"}, {"new_state", TYPE_X, PORT_STATE}),
        .types = {[TYPE_T] = {.accepted = ON_F32 | ON_I8, .quantized = ON_I8},
                  [TYPE_U] = {.accepted = ON_F32 | TFLITE_BYTES, .quantized = TFLITE_BYTES},
                  [TYPE_V] = {.accepted = ON_F32 | TFLITE_CODES, .quantized = TFLITE_CODES},
                  [TYPE_W] = {.accepted = ON_F32 | ON_I32},
                  [TYPE_X] = {.accepted = ON_F32 | ON_I8 | ON_I16, .quantized = ON_I8 | ON_I16}},
        .attrs =
            ATTRS(svdf_attrs,
                  {ATTR(svdf_attrs, rank, ATTR_INT), .min = 1, .max = INT32_MAX, .samples = "1|2|3",
                   .doc = "So many neighbouring filters add up to one output."},
                  {ATTR(svdf_attrs, fused_activation_function, ATTR_ENUM),
                   .names = fused_activation_names, .fallback = "NONE",
                   .samples = "NONE|RELU|RELU6|TANH", .doc = "Applied to FP32 output."},
                  {ATTR(svdf_attrs, asymmetric_quantize_inputs, ATTR_BOOL), .fallback = "false",
                   .doc = "With integer weights, FP32 input is quantized with a zero point."}),
        .rescales = true,
        .tolerance = RECURRENT_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
