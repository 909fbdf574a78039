#include "ops/dialects/microsoft/shared/scaled_product.h"
#include "ops/families/matmul.h"
#include "ops/families/operands.h"

enum { A, A_SCALE, A_ZERO_POINT, B, B_SCALE, B_ZERO_POINT, C, Y_SCALE, Y_ZERO_POINT };

typedef struct {
    float alpha;
    bool transA, transB;
} attrs;

static const integer_ports to_codes = {A_SCALE, A_ZERO_POINT, B, B_SCALE, B_ZERO_POINT,
                                       Y_SCALE, Y_ZERO_POINT, C};
static const integer_ports to_sums = {A_SCALE,      A_ZERO_POINT, B,       B_SCALE,
                                      B_ZERO_POINT, NO_PORT,      NO_PORT, C};

static matmul operands(const attrs *a)
{
    return (matmul){A, B, a->transA, a->transB};
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    const tensor *in = node->in;
    const matmul m = operands(a);
    if (tensor_is_present(&in[Y_SCALE]) != tensor_is_present(&in[Y_ZERO_POINT]))
        return fail(
            ctx, ERR_INPUT_COUNT, "/inputs",
            "only one of y_scale and y_zero_point is given; give both for codes, or neither "
            "for FP32");
    if (!require_layout(ctx, &in[A], 2, "a matrix") ||
        !require_layout(ctx, &in[B], 2, "a matrix") || !matmul_infer(ctx, node, &m, &in[C]))
        return false;
    tensor *y = &node->out[0];
    y->dtype = tensor_is_present(&in[Y_SCALE]) ? in[Y_ZERO_POINT].dtype : DT_F32;
    y->shape = (shape){2, {size_on(&in[A], a->transA), size_on(&in[B], !a->transB)}};
    if (tensor_is_present(&in[Y_SCALE]) && y->dtype == DT_F32)
        return fail_datatype(ctx, &in[Y_ZERO_POINT], "y_zero_point is FP32; give INT8 or UINT8");
    if (!shape_broadcasts_to(&in[C].shape, &y->shape))
        return fail_shape(ctx, &in[C],
                          "C has shape %s, but the product has %s; give one that broadcasts to it",
                          shape_phrase(&in[C].shape).text, shape_phrase(&y->shape).text);
    return check_integer_parameters(ctx, node, &to_codes, y->shape.dims[1], false);
}

static bool product_plan(op_ctx *ctx, const op_node *node, op_plan *plan,
                         const integer_ports *ports)
{
    const attrs *a = node->attrs;
    const matmul m = operands(a);
    contraction c = matmul_contraction(node, &m);
    contraction_add_bias(&c, node, C);
    const tensor *addend = &node->in[C];
    c.bias_broadcasts = c.has_bias && (tensor_count(addend) != c.columns ||
                                       size_of_last(addend) != (int64_t)c.columns);
    return integer_layer_plan(ctx, node, plan, ports, &c, a->alpha);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (node->out[0].dtype != DT_F32)
        return product_plan(ctx, node, plan, &to_codes);
    pipeline p;
    pipeline_start(&p, ctx, node);
    const pipe_value alpha =
        pipeline_constant(&p, "alpha", DT_F32, &((const attrs *)node->attrs)->alpha);
    const pipe_value scale =
        pipeline_multiply_scales(&p, pipeline_multiply_scales(&p, alpha, A_SCALE), B_SCALE);
    const pipe_value sums = pipeline_scratch(&p, "sums", DT_I32, node->out[0].shape);
    stage *s =
        pipeline_add(&p, "the integer product",
                     VALUES(A, A_SCALE, A_ZERO_POINT, B, B_SCALE, B_ZERO_POINT, C), VALUES(sums));
    if (!s || !product_plan(ctx, &s->node, &s->plan, &to_sums))
        return false;
    s->is_traced = true;
    pipeline_scale_sums(&p, sums, NO_VALUE, scale, NO_VALUE, pipeline_output(&p, 0));
    return pipeline_finish(&p, plan);
}

static void propose(op_draft *draft)
{
    tensor *in = draft->in;
    const attrs *a = draft_attrs(draft);
    if (!a)
        return;
    const matmul m = operands(a);
    layer_draft layer = {&in[A], &in[B], &draft->out[0], &in[C], .channel_axis = !a->transB};
    layer.terms = (double)draft_matmul(draft, &m, 2, 2);
    in[C].shape = (shape){1, {in[B].shape.dims[!a->transB]}};
    const bool gives_codes = draft->is_example || !rng_one_in(draft->rng, 4);
    in[Y_SCALE] = (tensor){.dtype = gives_codes ? DT_F32 : DT_NONE};
    in[Y_ZERO_POINT] = (tensor){.dtype = gives_codes ? in[A].dtype : DT_NONE};
    draft->out[0].dtype = gives_codes ? in[A].dtype : DT_F32;
    draft_integer_layer(draft, gives_codes ? &to_codes : &to_sums, layer);
    if (!draft->is_example && rng_one_in(draft->rng, 4)) {
        in[C].shape = (shape){
            2, {in[A].shape.dims[a->transA], rng_one_in(draft->rng, 2) ? 1 : in[C].shape.dims[0]}};
        draft_values(draft, &in[C], -2000, 2000);
    }
}

const op_def microsoft_q_gemm[] = {
    {
        .name = "QGemm",
        .summary = "alpha * (A * B + C) for quantized matrices A and B, requantized or in FP32.",
        .notes = "Unlike Gemm's, C is scaled by alpha too. Without y_scale and y_zero_point the "
                 "output is FP32. " RESCALED_NOTES,
        .verified = MICROSOFT_VERIFIED,
        .meaning = "quantized_gemm",
        .inputs = PORTS(
            {"A"}, {"a_scale", TYPE_W, PORT_VALUE}, {"a_zero_point", TYPE_T, PORT_VALUE},
            {"B", TYPE_U}, {"b_scale", TYPE_W, PORT_VALUE}, {"b_zero_point", TYPE_U, PORT_VALUE},
            {"C", TYPE_X, PORT_OPTIONAL}, {"y_scale", TYPE_W, PORT_OPTIONAL | PORT_VALUE},
            {"y_zero_point", TYPE_V, PORT_OPTIONAL | PORT_VALUE}),
        .outputs = PORTS({"Y", TYPE_V}),
        .types = {[TYPE_T] = {ONNX_BYTES},
                  [TYPE_U] = {ONNX_BYTES},
                  [TYPE_V] = {ONNX_BYTES | ON_F32},
                  [TYPE_W] = {ON_F32},
                  [TYPE_X] = {ON_I32}},
        .attrs =
            ATTRS(attrs,
                  {ATTR(attrs, alpha, ATTR_F32), .fallback = "1", .doc = "Multiplies a_scale.",
                   .samples = "1|1|0.5|1.3"},
                  {ATTR(attrs, transA, ATTR_BOOL), .fallback = "0", .doc = "Transpose A first."},
                  {ATTR(attrs, transB, ATTR_BOOL), .fallback = "0", .doc = "Transpose B first."}),
        .rescales = true,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
