#include "ops/dialects/microsoft/shared/fused_activation.h"
#include "ops/kernels/arithmetic.h"

enum { X, W, B, Z };

typedef struct {
    onnx_conv_attrs conv;
    int activation;
    real_list activation_params;
} attrs;

static size_t parameter_count(fused_activation kind)
{
    return kind == FUSED_LEAKY_RELU ? 1 : kind == FUSED_CLIP || kind == FUSED_HARD_SIGMOID ? 2 : 0;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    const size_t needed = parameter_count((fused_activation)a->activation);
    if (needed > 0 && a->activation_params.count != needed)
        return fail_attribute(ctx, "activation_params",
                              "activation_params has %zu value%s; give %zu for this activation",
                              a->activation_params.count, plural(a->activation_params.count),
                              needed);
    convolution conv;
    return onnx_convolution(ctx, node, W, B, &conv) && convolution_infer(ctx, node, &conv) &&
           (node->out[0].shape.rank == RANK_UNKNOWN ||
            require_shaped(ctx, &node->in[Z], node->out[0].shape, "the output's shape"));
}

static bool conv_plan(op_ctx *ctx, const op_node *node, op_plan *plan, float_recipe recipe)
{
    convolution conv;
    if (!onnx_convolution(ctx, node, W, B, &conv))
        return false;
    contraction c = convolution_contraction(node, &conv);
    c.reads_padding = true;
    return float_contraction_plan(ctx, node, plan, &c, recipe);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    const size_t count = parameter_count((fused_activation)a->activation);
    const float alpha = count > 0 ? (float)a->activation_params.values[0] : 0;
    const float beta = count > 1 ? (float)a->activation_params.values[1] : 0;
    const bool adds = tensor_is_present(&node->in[Z]);
    if (!adds && a->activation == FUSED_RELU)
        return conv_plan(ctx, node, plan, (float_recipe){1, 1, 0, INFINITY});
    if (!adds && a->activation == FUSED_CLIP)
        return conv_plan(ctx, node, plan, (float_recipe){1, 1, alpha, beta});

    pipeline p;
    pipeline_start(&p, ctx, node);
    pipe_value value = pipeline_scratch(&p, "convolved", DT_F32, node->out[0].shape);
    stage *conv = pipeline_add(&p, "the convolution", VALUES(X, W, B), VALUES(value));
    if (!conv || !conv_plan(ctx, &conv->node, &conv->plan, PLAIN_FLOATS))
        return false;
    conv->is_traced = true;
    if (adds)
        value =
            pipeline_kernel(&p, "added", KERNEL(ctx->isa, add), (real_args){0}, VALUES(value, Z));
    return finish_with_activation(&p, plan, conv, value, (fused_activation)a->activation,
                                  (real_args){alpha, beta});
}

static void propose(op_draft *draft)
{
    static const double parameters[][2] = {
        [FUSED_LEAKY_RELU] = {0.125}, [FUSED_HARD_SIGMOID] = {0.25, 0.5}, [FUSED_CLIP] = {0, 6}};
    layer_draft layer = onnx_draft_convolution(draft, W, B, false);
    draft_layer_values(draft, &layer);
    const attrs *a = draft_attrs(draft);
    if (!a)
        return;
    const size_t count = parameter_count((fused_activation)a->activation);
    if (count > 0)
        draft_set(draft, (attr_value){"activation_params", VALUE_REALS,
                                      .reals = {count, parameters[a->activation]}});
    tensor y = {0};
    op_node node = {.def = draft->def, .attrs = a, .in = draft->in, .input_count = Z, .out = &y};
    convolution conv;
    if (onnx_convolution(draft->ctx, &node, W, B, &conv) &&
        convolution_infer(draft->ctx, &node, &conv))
        draft_input(draft, Z, y.shape, -2, 2);
}

const op_def microsoft_fused_conv[] = {
    {
        .name = "FusedConv",
        .summary = "The activation of onnx.Conv plus Z.",
        .notes = SUM_NOTES,
        .verified = MICROSOFT_VERIFIED,
        .meaning = "fused_conv",
        .inputs = PORTS({"X", .doc = ONNX_CONV_INPUT_DOC}, {"W", .doc = ONNX_CONV_WEIGHTS_DOC},
                        {"B", TYPE_T, PORT_OPTIONAL},
                        {"Z", TYPE_T, PORT_OPTIONAL, "Of the output's shape"}),
        .outputs = PORTS({"Y"}),
        .types[TYPE_T] = {ON_F32},
        .attrs =
            ATTRS(attrs, ONNX_CONV_ATTRS,
                  {ATTR(attrs, activation, ATTR_ENUM), .optional = true,
                   .names = NAMES(COMMON_ACTIVATION_NAMES, "Clip", "HardSwish"),
                   .samples = "Relu|Relu|Tanh|Sigmoid|LeakyRelu|HardSigmoid|Clip|HardSwish",
                   .doc = "None if left out."},
                  {ATTR(attrs, activation_params, ATTR_REALS), .optional = true,
                   .doc = "LeakyRelu's alpha, HardSigmoid's alpha and beta, or Clip's bounds."}),
        .tolerance = SUM_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
