#include <inttypes.h>

#include "ops/dialects/tflite/shared/resize.h"

bool tflite_infer_resize(op_ctx *ctx, op_node *node)
{
    const tensor *in = &node->in[0];
    tensor *out = &node->out[0];
    int_argument size = argument_named(node, "size");
    shape plane;
    if (!require_rank_between(ctx, in, 4, 4) ||
        !require_count(ctx, &size, 2, "the height and the width") ||
        !argument_as_shape(ctx, out, &size, 1, &plane) || !shape_of_rank(ctx, out, 4, &out->shape))
        return false;
    if (in->shape.rank != RANK_UNKNOWN)
        out->shape = in->shape;
    for (int axis = 1; axis <= 2; axis++) {
        int64_t old = out->shape.dims[axis];
        if (old == 0 || old > INT32_MAX)
            return fail_shape(ctx, in, "input has size %" PRId64 " on axis %d; give 1 to %d", old,
                              axis, INT32_MAX);
        out->shape.dims[axis] = plane.rank == RANK_UNKNOWN ? SIZE_UNKNOWN : plane.dims[axis - 1];
    }
    return true;
}

float tflite_resize_step(const op_node *node, int axis)
{
    int64_t from = node->in[0].shape.dims[axis], to = node->out[0].shape.dims[axis];
    bool aligns = ((const resize_options *)node->attrs)->align_corners && to > 1;
    return (float)(from - aligns) / (float)(to - aligns);
}

void tflite_propose_resize(op_draft *draft)
{
    shape in = draft->in[0].shape = draft_shape(draft, 4, 4);
    bool doubles = draft->is_example || rng_one_in(draft->rng, 5);
    int64_t size[2];
    for (int i = 0; i < 2; i++)
        size[i] = doubles ? 2 * in.dims[1 + i] : draft_size(draft);
    if (draft->is_example)
        draft->in[0].shape.dims[0] = draft->in[0].shape.dims[3] = 1;
    draft_argument(draft, "size", size, 2);
}
