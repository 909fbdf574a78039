#include <string.h>

#include "ops/dialects/microsoft/shared/fused_activation.h"
#include "ops/families/matmul.h"

extern const op_def onnx_gemm[];

enum { A, B, C };

typedef struct {
    float alpha, beta;
    bool transA, transB;
    int activation;
    float activation_alpha, activation_beta, activation_gamma;
} attrs;

static bool takes_parameter(fused_activation kind, const char *name)
{
    if (strcmp(name, "activation_beta") == 0)
        return kind == FUSED_HARD_SIGMOID;
    if (strcmp(name, "activation_gamma") == 0)
        return kind == FUSED_SELU;
    return kind == FUSED_LEAKY_RELU || kind == FUSED_HARD_SIGMOID || kind == FUSED_ELU ||
           kind == FUSED_SELU || kind == FUSED_THRESHOLDED_RELU;
}

static const char *const parameters[] = {"activation_alpha", "activation_beta", "activation_gamma"};

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        if (takes_parameter((fused_activation)a->activation, parameters[i]) &&
            !node_has_attr(node, parameters[i]))
            return fail_attribute(ctx, parameters[i], "this activation needs %s; give it",
                                  parameters[i]);
    op_node gemm;
    if (!node_as_standard(ctx, node, onnx_gemm, &gemm) || !onnx_gemm->infer(ctx, &gemm))
        return false;
    node->work = gemm.work;
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    pipeline p;
    pipeline_start(&p, ctx, node);
    const pipe_value product = pipeline_scratch(&p, "product", DT_F32, node->out[0].shape);
    stage *s = pipeline_add(&p, "the Gemm", VALUES(A, B, C), VALUES(product));
    op_node gemm;
    if (!s || !node_as_standard(ctx, &s->node, onnx_gemm, &gemm) ||
        !onnx_gemm->prepare(ctx, &gemm, &s->plan))
        return false;
    s->is_traced = true;
    return finish_with_activation(
        &p, plan, s, product, (fused_activation)a->activation,
        (real_args){a->activation_alpha, a->activation_beta, a->activation_gamma});
}

static void propose(op_draft *draft)
{
    const attrs *a = draft_attrs(draft);
    if (!a)
        return;
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        if (takes_parameter((fused_activation)a->activation, parameters[i]))
            draft_set_real(draft, parameters[i], (double)rng_between(draft->rng, 1, 12) / 8);
    tensor *in = draft->in;
    draft_matmul(draft, &(matmul){A, B, a->transA, a->transB}, 2, 2);
    const int64_t rows = in[A].shape.dims[a->transA], columns = in[B].shape.dims[!a->transB];
    in[C].shape = rng_one_in(draft->rng, 4) ? SHAPE_OF(rows, columns) : SHAPE_OF(columns);
    draft_layer_values(draft, &(layer_draft){&in[A], &in[B], .bias = &in[C]});
}

const op_def microsoft_fused_gemm[] = {
    {
        .name = "FusedGemm",
        .summary = "The activation of onnx.Gemm.",
        .notes = SUM_NOTES,
        .verified = MICROSOFT_VERIFIED,
        .meaning = "fused_gemm",
        .inputs = PORTS({"A"}, {"B"}, {"C", TYPE_T, PORT_OPTIONAL}),
        .outputs = PORTS({"Y"}),
        .types[TYPE_T] = {ON_F32},
        .attrs = ATTRS(
            attrs,
            {ATTR(attrs, alpha, ATTR_F32), .fallback = "1", .doc = "Scales the product.",
             .samples = "1|1|0.5|-1.3"},
            {ATTR(attrs, beta, ATTR_F32), .fallback = "1", .doc = "Scales C.",
             .samples = "1|1|0|0.35"},
            {ATTR(attrs, transA, ATTR_BOOL), .fallback = "0", .doc = "Transpose A first."},
            {ATTR(attrs, transB, ATTR_BOOL), .fallback = "0", .doc = "Transpose B first."},
            {ATTR(attrs, activation, ATTR_ENUM),
             .names = NAMES(COMMON_ACTIVATION_NAMES, "", "", "Elu", "Selu", "Softplus", "Softsign",
                            "ThresholdedRelu"),
             .samples = "Relu|Tanh|Sigmoid|LeakyRelu|HardSigmoid|Elu|Selu|Softplus|Softsign|"
                        "ThresholdedRelu",
             .doc = "As the ONNX operator of that name."},
            {ATTR(attrs, activation_alpha, ATTR_F32), .optional = true,
             .doc = "Its alpha, if it has one."},
            {ATTR(attrs, activation_beta, ATTR_F32), .optional = true,
             .doc = "HardSigmoid's beta."},
            {ATTR(attrs, activation_gamma, ATTR_F32), .optional = true, .doc = "Selu's gamma."}),
        .tolerance = SUM_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
