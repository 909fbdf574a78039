#include "ops/families/matrix_product.h"

#include "ops/families/matmul.h"

enum { LEFT, RIGHT, OPERANDS };

/* The node that the contraction sees. */
static op_node inner_node(const op_node *outer, tensor in[OPERANDS], tensor *out)
{
    op_node inner = *outer;
    inner.in = in;
    inner.input_count = OPERANDS;
    inner.out = out;
    inner.output_count = 1;
    return inner;
}

static tensor matrices(dtype type, size_t batches, size_t rows, size_t columns)
{
    return (tensor){.name = "a step's matrix",
                    .path = "/inputs",
                    .dtype = type,
                    .shape = {3, {(int64_t)batches, (int64_t)rows, (int64_t)columns}}};
}

bool matrix_product_plan(op_ctx *ctx, const op_node *node, const matrix_sizes *sizes,
                         const tensor *weights, size_t first, matrix_product *p)
{
    const size_t batches = sizes->batches;
    *p = (matrix_product){.left = matrices(sizes->lane, batches, sizes->rows, sizes->depth),
                          .right = matrices(weights->dtype, batches, sizes->depth, sizes->columns),
                          .out = matrices(sizes->lane, batches, sizes->rows, sizes->columns)};
    if (tensor_count(&p->out) == 0)
        return true;
    p->right.data = (char *)weights->data + first * dtype_size(weights->dtype);
    /* A model's plans share packed weights by the address at which their tensor starts. */
    p->right.is_weight = weights->is_weight && first == 0;
    const matmul m = {LEFT, RIGHT, .transposes_right = sizes->transposes_right};
    contraction c = matrix_contraction(&m, (int64_t)sizes->rows, (int64_t)sizes->depth,
                                       (int64_t)sizes->columns);
    c.batch = c.input.batch = c.weights.batch = (shape){1, {(int64_t)batches}};
    tensor in[OPERANDS] = {p->left, p->right};
    const op_node inner = inner_node(node, in, &p->out);
    return number_contraction_plan(ctx, &inner, &p->plan, &c, PLAIN_FLOATS);
}

bool matrix_product_run(op_ctx *ctx, const op_node *node, const matrix_product *p, const void *left,
                        void *out)
{
    if (!p->plan.execute)
        return true;
    tensor in[OPERANDS] = {p->left, p->right}, result = p->out;
    in[LEFT].data = (void *)left;
    result.data = out;
    const op_node inner = inner_node(node, in, &result);
    const arena_mark before = ctx->arena->top;
    const bool done = p->plan.execute(ctx, &inner, p->plan.state);
    arena_rewind(ctx->arena, before);
    return done;
}

bool multiply_matrices(op_ctx *ctx, const op_node *node, const matrix_sizes *sizes,
                       const void *left, const void *right, void *out)
{
    const arena_mark before = ctx->arena->top;
    const tensor weights = {.dtype = sizes->lane, .data = (void *)right};
    matrix_product p;
    const bool done = matrix_product_plan(ctx, node, sizes, &weights, 0, &p) &&
                      matrix_product_run(ctx, node, &p, left, out);
    arena_rewind(ctx->arena, before);
    return done;
}
