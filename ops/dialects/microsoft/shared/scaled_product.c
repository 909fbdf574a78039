#include "ops/dialects/microsoft/shared/scaled_product.h"

#include "ops/core/cancel.h"
#include "ops/families/axes.h"
#include "ops/families/matmul.h"
#include "ops/kernels/arithmetic.h"
#include "ops/kernels/float_codes.h"

extern const op_def onnx_dynamic_quantize_linear[];

void pipeline_quantize_input(pipeline *p, pipe_value reals, scaled_operands *operands)
{
    operands->a = pipeline_scratch(p, "code", DT_U8, pipeline_tensor(p, reals)->shape);
    operands->a_scale = pipeline_scratch(p, "a_scale", DT_F32, (shape){0});
    operands->a_zero_point = pipeline_scratch(p, "a_zero_point", DT_U8, (shape){0});
    stage *s = pipeline_add(p, "from the input's own range", VALUES(reals),
                            VALUES(operands->a, operands->a_scale, operands->a_zero_point));
    p->has_failed = !s || !onnx_dynamic_quantize_linear->prepare(p->ctx, &s->node, &s->plan);
}

/* A scalar, or else a list that runs along the last axis. */
static pipe_value as_list(pipeline *p, pipe_value value)
{
    const size_t count = tensor_count(pipeline_tensor(p, value));
    return pipeline_reshape(p, value, (shape){count != 1, {(int64_t)count}});
}

pipe_value pipeline_multiply_scales(pipeline *p, pipe_value first, pipe_value second)
{
    first = as_list(p, first);
    second = as_list(p, second);
    const shape *sizes = &pipeline_tensor(p, first)->shape;
    sizes = sizes->rank > 0 ? sizes : &pipeline_tensor(p, second)->shape;
    const pipe_value product =
        pipeline_elementwise(p, "the product of the scales",
                             &(elementwise_spec){.kernel = KERNEL(p->ctx->isa, multiply)},
                             VALUES(first, second), pipeline_scratch(p, "scale", DT_F32, *sizes));
    pipeline_fold(p);
    return product;
}

void pipeline_scale_sums(pipeline *p, pipe_value sums, pipe_value excess, pipe_value scale,
                         pipe_value bias, pipe_value result)
{
    /* Adding -0 changes no number, not even a zero's sign. */
    static const float no_bias = -0.0f;
    static const int32_t no_excess = 0;
    if (excess == NO_VALUE)
        excess = pipeline_constant(p, "excess", DT_I32, &no_excess);
    bias = tensor_is_present(pipeline_tensor(p, bias))
               ? as_list(p, bias)
               : pipeline_constant(p, "float_bias", DT_F32, &no_bias);
    const float_code_kernels *kernels = KERNEL(p->ctx->isa, float_codes);
    const bool fuses = arithmetic_base(&p->node->arithmetic)->fuses_multiply_add;
    const elementwise_spec spec = {.row = fuses ? kernels->fused_scaled_sum : kernels->scaled_sum};
    pipeline_elementwise(p, "(sums - excess) * scale + the bias, each step in FP32", &spec,
                         VALUES(sums, excess, scale, bias), result);
}

/* For each column of each matrix of in[0], the sum of its codes less the zero point, in[1]. */
static bool sum_columns(op_ctx *ctx, const op_node *node, const void *unused)
{
    const tensor *b = &node->in[0], *zero_points = &node->in[1];
    const size_t columns = b->shape.rank > 1 ? (size_t)size_of_last(b) : 1;
    const size_t matrices = tensor_count(node->out) / columns;
    const size_t depth = tensor_count(b) / columns / matrices;
    /* With its sign flipped, an INT8 code is 128 more, and reads as a byte. */
    const uint8_t flip = b->dtype == DT_I8 ? 0x80 : 0;
    const uint8_t *codes = b->data;
    uint32_t *sums = node->out->data;
    pacer pace = {ctx};
    for (size_t m = 0; m < matrices && keep_going(&pace, columns); m++, sums += columns) {
        for (size_t c = 0; c < columns; c++) {
            const size_t own = tensor_count(zero_points) > 1 ? c : 0;
            const int64_t zero =
                tensor_is_present(zero_points) ? tensor_integer(zero_points, own) : 0;
            sums[c] = 0 - (uint32_t)depth * (uint32_t)(zero + flip);
        }
        for (size_t k = 0; k < depth && keep_going(&pace, columns); k++, codes += columns)
            for (size_t c = 0; c < columns; c++)
                sums[c] += codes[c] ^ flip;
    }
    return ctx_check_time(ctx);
}

/* What A's zero point adds to each sum, in a shape that broadcasts to the product's. */
static pipe_value find_excess(pipeline *p, const scaled_operands *operands)
{
    if (!tensor_is_present(pipeline_tensor(p, operands->a_zero_point)))
        return NO_VALUE;
    const shape *b = &pipeline_tensor(p, operands->b)->shape;
    const bool has_rows = pipeline_tensor(p, operands->a)->shape.rank > 1;
    const shape sizes = b->rank > 1 ? shape_reduced(b, 1u << (b->rank - 2), has_rows) : (shape){0};
    const pipe_value sums = pipeline_scratch(p, "column_sum", DT_I32, sizes);
    stage *s = pipeline_add(p, "the sums of B's centred columns",
                            VALUES(operands->b, operands->b_zero_point), VALUES(sums));
    if (s)
        s->plan.execute = sum_columns;
    pipeline_fold(p);
    const elementwise_spec product = {.kernel = KERNEL(p->ctx->isa, multiply)};
    return pipeline_elementwise(p, "column_sum * A's zero point", &product,
                                VALUES(sums, as_list(p, operands->a_zero_point)),
                                pipeline_scratch(p, "excess", DT_I32, sizes));
}

void pipeline_scaled_product(pipeline *p, const scaled_operands *operands, pipe_value result)
{
    static const integer_ports ports = {NO_PORT, NO_PORT, 1, NO_PORT, 2, NO_PORT, NO_PORT, NO_PORT};
    const pipe_value scale = pipeline_multiply_scales(p, operands->a_scale, operands->b_scale);
    const pipe_value excess = find_excess(p, operands);
    const pipe_value sums = pipeline_scratch(p, "sums", DT_I32, pipeline_tensor(p, result)->shape);
    stage *s = pipeline_add(p, "the integer product",
                            VALUES(operands->a, operands->b, operands->b_zero_point), VALUES(sums));
    if (!s)
        return;
    const contraction c = matmul_contraction(&s->node, &(matmul){0, ports.weights});
    p->has_failed = !integer_layer_plan(p->ctx, &s->node, &s->plan, &ports, &c, 1);
    s->is_traced = true;
    pipeline_scale_sums(p, sums, excess, scale, operands->bias, result);
}

bool infer_scaled_product(op_ctx *ctx, op_node *node, const integer_ports *ports)
{
    const tensor *weights = &node->in[ports->weights];
    const int64_t columns = weights->shape.rank == 1 ? 1 : size_of_last(weights);
    const op_tolerance exact = node->tolerance;
    const bool fits = matmul_infer(ctx, node, &(matmul){0, ports->weights}, NULL) &&
                      check_integer_parameters(ctx, node, ports, columns, true) &&
                      check_bias_size(ctx, &node->in[ports->bias], weights, columns);
    node->tolerance = exact;
    return fits;
}

void draft_scaled_product(op_draft *draft, const integer_ports *ports)
{
    tensor *input = &draft->in[0], *weights = &draft->in[ports->weights];
    tensor *bias = &draft->in[ports->bias];
    layer_draft layer = {input, weights, &draft->out[0]};
    layer.terms = (double)draft_matmul(draft, &(matmul){0, ports->weights}, 1, MAX_RANK);
    layer.channel_axis = weights->shape.rank == 2 ? 1 : -1;
    tensor codes = {.dtype = DT_U8};
    if (input->dtype == DT_F32) {
        layer.input = &codes;
        draft_values(draft, input, rng_one_in(draft->rng, 4) ? 0 : -3, 4);
    }
    draft_integer_layer(draft, ports, layer);
    bias->shape = (shape){1, {weights->shape.rank == 1 ? 1 : size_of_last(weights)}};
    draft_values(draft, bias, -2, 2);
}
