#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/points.h"
#include "ops/families/shape_rules.h"

typedef struct {
    bool align_corners;
} attrs;

enum { MOST_TERMS = 4 };

static bool infer(op_ctx *ctx, op_node *node)
{
    const int_argument size = argument_named(node, "size");
    shape image, *grid = &node->out[0].shape;
    if (!argument_as_shape(ctx, &node->out[0], &size, 0, &image))
        return false;
    if (image.rank == RANK_UNKNOWN)
        return true;
    if (image.rank != 4 && image.rank != 5)
        return fail_argument(ctx, &size, "size has %d values; give 4 or 5", image.rank);
    const int rank = image.rank - 2;
    *grid = shape_reduced(&image, 1u << 1, false);
    grid->dims[grid->rank++] = rank;
    points_estimate(node, MOST_TERMS);
    return require_shaped(ctx, &node->in[0], SHAPE_OF(image.dims[0], rank, rank + 1),
                          "[batch, spatial rank, spatial rank + 1]");
}

static double normalized(bool aligns_corners, int64_t position, int64_t size)
{
    if (!aligns_corners)
        return (2 * (double)position + 1) / (double)size - 1;
    return size > 1 ? 2 * (double)position / (double)(size - 1) - 1 : -1;
}

static real_sum coordinate(const point *p)
{
    const shape *grid = &p->node->out[0].shape;
    const int rank = grid->rank - 2;
    const bool aligns_corners = ((const attrs *)p->node->attrs)->align_corners;
    const size_t row = (size_t)((p->at[0] * rank + p->at[rank + 1]) * (rank + 1));
    real_sum sum = one_term(tensor_real(&p->node->in[0], row + (size_t)rank));
    for (int i = 0; i < rank; i++) {
        const int axis = rank - i;
        const real_sum base = {normalized(aligns_corners, p->at[axis], grid->dims[axis]), 1};
        add_scaled(&sum, tensor_real(&p->node->in[0], row + (size_t)i), base);
    }
    return sum;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return points_plan(ctx, plan, &(point_spec){coordinate, .terms = MOST_TERMS});
}

static void propose(op_draft *draft)
{
    const int64_t rank = draft->is_example ? 2 : rng_between(draft->rng, 2, 3);
    int64_t size[5];
    for (size_t i = 0; i < COUNT_OF(size); i++)
        size[i] = draft_small_size(draft, i < 2 ? 2 : 5);
    draft_input(draft, 0, SHAPE_OF(size[0], rank, rank + 1), -2, 2);
    draft_list(draft, &draft->in[1], size, (size_t)rank + 2);
}

const op_def onnx_affine_grid[] = ONNX_VERSIONS(
    (SINCE(20, ON_FLOATS)), .name = "AffineGrid",
    .summary = "The points of an image's grid, each moved by its batch item's affine matrix.",
    .notes = "Computed in FP64, then rounded once. With align_corners, an axis of size 1 lies at "
             "-1, as in ONNX's evaluator; onnxruntime puts it at 1.",
    .verified = ONNX_VERIFIED, .meaning = "affine_grid",
    .inputs = PORTS({"theta"}, {"size", TYPE_U, PORT_VALUE, "[batch, channels, spatial...]"}),
    .outputs = PORTS({"grid"}), .types[TYPE_U].accepted = ON_I64,
    .attrs = ATTRS(attrs, {ATTR(attrs, align_corners, ATTR_BOOL), .fallback = "0",
                           .doc = "As in GridSample."}),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);
