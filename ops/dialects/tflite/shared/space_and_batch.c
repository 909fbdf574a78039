#include <inttypes.h>

#include "ops/dialects/tflite/shared/space.h"
#include "ops/families/blocks.h"

/* The inputs after the first: a block size for each spatial axis, and the widths at its two ends.
 */
enum { BLOCK_SHAPE = 1, WIDTHS = 2 };

typedef struct {
    int64_t block, before, after;
} spatial_axis;

/* An input of rank 3 has no axis 2 of space, and counts as having one of size 1. */
static spatial_axis spatial_axis_of(const op_node *node, int axis)
{
    const size_t at = (size_t)axis - 1;
    if (axis >= node->in[0].shape.rank - 1)
        return (spatial_axis){.block = 1};
    return (spatial_axis){tensor_integer(&node->in[BLOCK_SHAPE], at),
                          tensor_integer(&node->in[WIDTHS], 2 * at),
                          tensor_integer(&node->in[WIDTHS], 2 * at + 1)};
}

/* Checks the inputs, and gives the output the input's shape if `is_known`, or else its rank. */
static bool start_shape(op_ctx *ctx, op_node *node, bool *is_known)
{
    const tensor *in = &node->in[0], *blocks = &node->in[BLOCK_SHAPE], *widths = &node->in[WIDTHS];
    const int64_t axes = in->shape.rank == RANK_UNKNOWN ? SIZE_UNKNOWN : in->shape.rank - 2;
    if (!require_rank_between(ctx, in, 3, 4) ||
        !require_shape(ctx, blocks, &(shape){1, {axes}}, "one size for each spatial axis") ||
        !require_shape(ctx, widths, &(shape){2, {axes, 2}}, "two widths for each spatial axis"))
        return false;
    *is_known = axes != SIZE_UNKNOWN && blocks->data && widths->data;
    if (!*is_known)
        return shape_of_rank(ctx, &node->out[0], in->shape.rank, &node->out[0].shape);
    for (int axis = 1; axis <= axes; axis++) {
        const spatial_axis a = spatial_axis_of(node, axis);
        if (a.block < 1)
            return fail_key(ctx, ERR_SHAPE, blocks->path, "data",
                            "block_shape holds %" PRId64 "; give 1 or more", a.block);
        if (a.before < 0 || a.after < 0)
            return fail_key(ctx, ERR_SHAPE, widths->path, "data",
                            "%s holds %" PRId64 " and %" PRId64 " for axis %d; give 0 or more",
                            widths->name, a.before, a.after, axis);
    }
    node->out[0].shape = in->shape;
    return true;
}

bool tflite_infer_space_to_batch(op_ctx *ctx, op_node *node)
{
    tensor *out = &node->out[0];
    int64_t *dims = out->shape.dims;
    bool is_known;
    if (!start_shape(ctx, node, &is_known))
        return false;
    for (int axis = 1; is_known && axis < out->shape.rank - 1; axis++) {
        const spatial_axis a = spatial_axis_of(node, axis);
        int64_t padded;
        if (!multiply_sizes(ctx, out, dims[0], a.block, &dims[0]))
            return false;
        if (dims[axis] == SIZE_UNKNOWN)
            continue;
        if (__builtin_add_overflow(dims[axis], a.before + a.after, &padded) ||
            padded % a.block != 0)
            return fail_shape(ctx, &node->in[0],
                              "axis %d has size %" PRId64 " and gets %" PRId64
                              " of padding; make their sum a multiple of its block size, %" PRId64,
                              axis, dims[axis], a.before + a.after, a.block);
        dims[axis] = padded / a.block;
    }
    return true;
}

bool tflite_infer_batch_to_space(op_ctx *ctx, op_node *node)
{
    tensor *out = &node->out[0];
    int64_t *dims = out->shape.dims;
    bool is_known;
    if (!start_shape(ctx, node, &is_known))
        return false;
    for (int axis = 1; is_known && axis < out->shape.rank - 1; axis++) {
        const spatial_axis a = spatial_axis_of(node, axis);
        if (dims[0] != SIZE_UNKNOWN && dims[0] % a.block != 0)
            return fail_shape(ctx, &node->in[0],
                              "input has a batch of %" PRId64
                              "; give a multiple of the product of block_shape",
                              node->in[0].shape.dims[0]);
        if (dims[0] != SIZE_UNKNOWN)
            dims[0] /= a.block;
        if (!multiply_sizes(ctx, out, dims[axis], a.block, &dims[axis]))
            return false;
        if (dims[axis] == SIZE_UNKNOWN)
            continue;
        if (a.before + a.after > dims[axis])
            return fail_key(ctx, ERR_SHAPE, node->in[WIDTHS].path, "data",
                            "crops removes %" PRId64 " from axis %d, which has size %" PRId64
                            "; remove fewer",
                            a.before + a.after, axis, dims[axis]);
        dims[axis] -= a.before + a.after;
    }
    return true;
}

static int64_t width_of(const shape *s)
{
    return s->rank == 4 ? s->dims[2] : 1;
}

/* Where each pixel of the whole images lies among those of the larger batch. */
static void place_pixels(const op_node *node, const shape *whole, const shape *parted,
                         int64_t *places)
{
    const spatial_axis down = spatial_axis_of(node, 1), across = spatial_axis_of(node, 2);
    const int64_t batch = whole->dims[0], width = width_of(whole);
    const int64_t phase_step = batch * parted->dims[1] * width_of(parted);
    for (int64_t n = 0; n < batch; n++) {
        for (int64_t y = down.before; y < down.before + whole->dims[1]; y++) {
            const int64_t image = y % down.block * across.block * batch + n;
            const int64_t row = (image * parted->dims[1] + y / down.block) * width_of(parted);
            int64_t phase = across.before % across.block, column = across.before / across.block;
            for (int64_t x = 0; x < width; x++) {
                *places++ = row + phase * phase_step + column;
                if (++phase == across.block) {
                    phase = 0;
                    column++;
                }
            }
        }
    }
}

static bool find_targets(op_ctx *ctx, const op_node *node, int64_t *places)
{
    place_pixels(node, &node->in[0].shape, &node->out[0].shape, places);
    return true;
}

static bool find_sources(op_ctx *ctx, const op_node *node, int64_t *places)
{
    place_pixels(node, &node->out[0].shape, &node->in[0].shape, places);
    return true;
}

bool tflite_prepare_space_to_batch(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const shape *in = &node->in[0].shape;
    const tensor *out = &node->out[0];
    const int64_t zero = tensor_is_quantized(out) ? tensor_zero_point(out) : 0;
    const scatter_spec spec = {.start = repeated_bits(ctx, out->dtype, (uint64_t)zero),
                               .count = shape_product(in, 0, in->rank - 1),
                               .length = (size_t)size_from_end(in, 0),
                               .find = find_targets};
    return spec.start.constant && scatter_plan(ctx, node, plan, &spec);
}

bool tflite_prepare_batch_to_space(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return gather_plan(ctx, plan, (size_t)size_from_end(&node->in[0].shape, 0), find_sources);
}

/* Draws the block sizes and widths, and gives the input the shape of one of the two tensors. */
static void draft_blocks(op_draft *draft, bool is_parted)
{
    const int rank = draft_shape(draft, 3, 4).rank;
    const int64_t most = draft->is_example ? 2 : 3;
    shape whole = {rank, {rng_between(draft->rng, 1, most - 1)}};
    whole.dims[rank - 1] = rng_between(draft->rng, 1, most);
    shape parted = whole;
    int64_t blocks[2], widths[4];
    for (int i = 0; i < rank - 2; i++) {
        blocks[i] = rng_between(draft->rng, 1, most);
        parted.dims[0] *= blocks[i];
        parted.dims[i + 1] = rng_between(draft->rng, 2, most);
        int64_t *size = &whole.dims[i + 1];
        *size = parted.dims[i + 1] * blocks[i];
        for (int end = 0; end < 2; end++) {
            widths[2 * i + end] = rng_between(draft->rng, 0, *size / 2);
            *size -= widths[2 * i + end];
        }
    }
    draft->in[0].shape = is_parted ? parted : whole;
    draft_list(draft, &draft->in[BLOCK_SHAPE], blocks, (size_t)rank - 2);
    draft_list(draft, &draft->in[WIDTHS], widths, 2 * ((size_t)rank - 2));
    draft->in[WIDTHS].shape = (shape){2, {rank - 2, 2}};
}

void tflite_propose_space_to_batch(op_draft *draft)
{
    draft_blocks(draft, false);
}

void tflite_propose_batch_to_space(op_draft *draft)
{
    draft_blocks(draft, true);
}
