#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/lanes.h"
#include "ops/families/matrix_product.h"
#include "ops/families/order.h"
#include "ops/families/shape_rules.h"
#include "ops/kernels/arithmetic.h"

enum { INPUT, WEIGHTS, GROUPS, BIAS };

typedef struct {
    int64_t transB;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *in = node->in;
    const bool is_transposed = ((const attrs *)node->attrs)->transB != 0;
    if (!require_layout(ctx, &in[INPUT], 2, "[rows, depth]"))
        return false;
    const int64_t rows = size_on(&in[INPUT], 0), depth = size_on(&in[INPUT], 1);
    shape weights = SHAPE_OF(SIZE_UNKNOWN, SIZE_UNKNOWN, SIZE_UNKNOWN);
    weights.dims[is_transposed ? 2 : 1] = depth;
    if (!require_shaped(ctx, &in[WEIGHTS], weights, "a matrix for each group") ||
        !require_shaped(ctx, &in[GROUPS], SHAPE_OF(rows, SIZE_UNKNOWN), "[rows, selections]"))
        return false;
    const int64_t columns = size_on(&in[WEIGHTS], is_transposed ? 1 : 2);
    node->out[0].shape = SHAPE_OF(rows, size_on(&in[GROUPS], 1), columns);
    contraction_estimate(ctx, node, &in[INPUT], &in[WEIGHTS], &in[BIAS], fabs((double)depth));
    return require_shaped(ctx, &in[BIAS], SHAPE_OF(size_on(&in[WEIGHTS], 0), columns),
                          "[groups, columns]");
}

static int by_group(const void *groups, size_t a, size_t b, pacer *pace)
{
    return (tensor_integer(groups, a) > tensor_integer(groups, b)) -
           (tensor_integer(groups, a) < tensor_integer(groups, b));
}

static void *row_of(const tensor *t, size_t index)
{
    return (char *)t->data + index * (size_t)size_from_end(&t->shape, 0) * dtype_size(t->dtype);
}

/* Computes the `count` selections in `chosen`, which are all of one group, as one product. */
static bool multiply_group(op_ctx *ctx, const op_node *node, const size_t *chosen, size_t count)
{
    const tensor *in = node->in, *out = &node->out[0];
    const dtype lane = float_lane(out->dtype);
    const size_t group = (size_t)tensor_integer(&in[GROUPS], chosen[0]);
    const size_t depth = (size_t)in[INPUT].shape.dims[1], columns = (size_t)out->shape.dims[2];
    tensor rows = {.dtype = lane, .shape = SHAPE_OF((int64_t)count, (int64_t)depth)};
    tensor sums = {.dtype = lane, .shape = SHAPE_OF((int64_t)count, (int64_t)columns)};
    void *bias = ctx_zeroed(ctx, columns, dtype_size(lane));
    if (!bias || !tensor_allocate(ctx, &rows) || !tensor_allocate(ctx, &sums))
        return false;
    pacer pace = {ctx};
    for (size_t i = 0; i < count && keep_going(&pace, depth); i++)
        lane_convert(ctx->isa, out->dtype, lane, depth,
                     row_of(&in[INPUT], chosen[i] / (size_t)out->shape.dims[1]), row_of(&rows, i));
    if (tensor_is_present(&in[BIAS]))
        lane_convert(ctx->isa, out->dtype, lane, columns, row_of(&in[BIAS], group), bias);
    const matrix_sizes sizes = {lane,  1,       count,
                                depth, columns, ((const attrs *)node->attrs)->transB != 0};
    const tensor weights = {.dtype = in[WEIGHTS].dtype, .data = in[WEIGHTS].data};
    matrix_product product;
    if (!matrix_product_plan(ctx, node, &sizes, &weights, group * depth * columns, &product) ||
        !matrix_product_run(ctx, node, &product, rows.data, sums.data))
        return false;
    for (size_t i = 0; i < count && keep_going(&pace, columns); i++) {
        void *sum = row_of(&sums, i);
        KERNEL(ctx->isa, add)->on[lane](&(row){columns, {sum, bias}, sum});
        lane_convert(ctx->isa, lane, out->dtype, columns, sum, row_of(out, chosen[i]));
    }
    return ctx_check_time(ctx);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *groups = &node->in[GROUPS];
    const size_t count = tensor_count(groups);
    if (!require_integers_within(ctx, groups, 0, node->in[WEIGHTS].shape.dims[0] - 1))
        return false;
    const size_t *order = sorted_items(ctx, count, by_group, groups);
    for (size_t first = 0, end = 0; order && first < count; first = end) {
        while (end < count && by_group(groups, order[first], order[end], NULL) == 0)
            end++;
        const arena_mark before = ctx->arena->top;
        if (!multiply_group(ctx, node, order + first, end - first))
            return false;
        arena_rewind(ctx->arena, before);
    }
    return order != NULL;
}

static bool bound_sums(op_ctx *ctx, const op_node *node, const void *state, double *const *atols)
{
    return bound_linear_sums(ctx, node, &(op_plan){.execute = execute},
                             (double)node->in[INPUT].shape.dims[1], atols[0]);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    *plan = (op_plan){.execute = execute, .bound_sums = bound_sums};
    return true;
}

static void propose(op_draft *draft)
{
    const attrs *a = draft_attrs(draft);
    const int64_t rows = draft_small_size(draft, 6), groups = draft_small_size(draft, 4);
    const int64_t depth = draft_size(draft), columns = draft_size(draft);
    draft_input(draft, INPUT, SHAPE_OF(rows, depth), -4, 4);
    draft_input(draft, WEIGHTS,
                a && a->transB ? SHAPE_OF(groups, columns, depth)
                               : SHAPE_OF(groups, depth, columns),
                -1, 1);
    draft_input(draft, GROUPS, SHAPE_OF(rows, draft_small_size(draft, 3)), 0, (double)groups - 1);
    draft_input(draft, BIAS, SHAPE_OF(groups, columns), -1, 1);
}

const op_def onnx_grouped_mat_mul[] = ONNX_VERSIONS(
    (SINCE(29, ON_FLOATS)), .name = "GroupedMatMul",
    .summary = "Multiplies each row by each matrix that group_indices selects for it.",
    .notes = SUM_NOTES, .verified = ONNX_EVALUATOR_VERIFIED, .meaning = "grouped_matmul",
    .inputs = PORTS({"input"}, {"weights", .doc = "[groups, depth, columns]"},
                    {"group_indices", TYPE_U, .doc = "[rows, selections]"},
                    {"bias", TYPE_T, PORT_OPTIONAL}),
    .outputs = PORTS({"output"}), .types[TYPE_U].accepted = ON_I32 | ON_I64,
    .attrs = ATTRS(attrs, {ATTR(attrs, transB, ATTR_INT), .fallback = "0", .samples = "0|1",
                           .doc = "If not 0, the weights are [groups, columns, depth]."}),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);
