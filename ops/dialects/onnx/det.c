#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/lanes.h"
#include "ops/families/points.h"
#include "ops/families/shape_rules.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *x = &node->in[0];
    if (!require_rank_between(ctx, x, 2, MAX_RANK))
        return false;
    if (x->shape.rank == RANK_UNKNOWN)
        return true;
    const int64_t size = size_from_end(&x->shape, 0);
    if (sizes_differ(size, size_from_end(&x->shape, 1)))
        return fail_shape(ctx, x, "X has shape %s; give square matrices",
                          shape_phrase(&x->shape).text);
    node->out[0].shape = x->shape;
    node->out[0].shape.rank -= 2;
    points_estimate(node, (double)size * (double)size * (double)size);
    return true;
}

/* The elimination overwrites its matrix, so each run gets a copy of them all. */
static bool copy_matrices(op_ctx *ctx, const op_node *node, const void *args, const void **surveyed)
{
    const tensor *x = &node->in[0];
    *surveyed =
        x->dtype == DT_F64 ? ctx_copy(ctx, x->data, tensor_bytes(x)) : lane_input(ctx, x, DT_F64);
    return *surveyed != NULL;
}

/* Hadamard's bound on the determinant. */
static double product_of_row_norms(const double *matrix, size_t size)
{
    double product = 1;
    for (size_t row = 0; row < size; row++) {
        double squares = 0;
        for (size_t i = row * size; i < (row + 1) * size; i++)
            squares += matrix[i] * matrix[i];
        product *= sqrt(squares);
    }
    return product;
}

/* Brings the row with the largest entry in `column` to the diagonal. True if that moved it. */
static bool pivot(double *matrix, size_t size, size_t column)
{
    size_t best = column;
    for (size_t row = column + 1; row < size; row++)
        if (!(fabs(matrix[row * size + column]) <= fabs(matrix[best * size + column])))
            best = row;
    for (size_t i = column; best != column && i < size; i++) {
        const double kept = matrix[best * size + i];
        matrix[best * size + i] = matrix[column * size + i];
        matrix[column * size + i] = kept;
    }
    return best != column;
}

static real_sum determinant(const point *p)
{
    const size_t size = (size_t)size_from_end(&p->node->in[0].shape, 0);
    double *matrix = (double *)p->surveyed + p->index * size * size;
    real_sum result = {1, product_of_row_norms(matrix, size)};
    for (size_t column = 0; column < size && keep_going(p->pace, size); column++) {
        const double sign = pivot(matrix, size, column) ? -1 : 1, *top = matrix + column * size;
        result.value *= sign * top[column];
        for (size_t row = column + 1; top[column] != 0 && row < size && keep_going(p->pace, size);
             row++) {
            const double factor = matrix[row * size + column] / top[column];
            for (size_t i = column + 1; i < size; i++)
                matrix[row * size + i] -= factor * top[i];
        }
    }
    return result;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const double size = (double)size_from_end(&node->in[0].shape, 0);
    return points_plan(ctx, plan, &(point_spec){determinant, copy_matrices, size * size * size});
}

static void propose(op_draft *draft)
{
    shape x = draft_shape(draft, 2, 4);
    x.dims[x.rank - 1] = x.dims[x.rank - 2] = draft_small_size(draft, 5);
    draft_input(draft, 0, x, -3, 3);
}

const op_def onnx_det[] = ONNX_VERSIONS(
    (SINCE(11, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Det",
    .summary = "The determinant of each matrix on the last two axes.",
    .notes = "By elimination with partial pivoting, in FP64. The tolerance goes by the product of "
             "the rows' norms.",
    .verified = ONNX_VERIFIED, .meaning = "determinant", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}), .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare,
    .propose = propose);
