/* PAD and TRANSPOSE, which have kernels of their own for INT8. */
#include "ops/arithmetics/cmsis_nn/defects.h"

enum { HIGHEST_RANK = 4 };

static bool has_too_many_axes(const op_node *node)
{
    return has_int8(node) && node->in[0].shape.rank > HIGHEST_RANK;
}

static bool refuse_rank(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return refuse_defect(ctx, "leaves the output unwritten above rank 4");
}

/* Two kernels take for granted that the last two axes change places: the one for rank 2, and
 * Helium's for rank 4 when the first two stay. */
static const char *permutation_defect(const op_node *node)
{
    const shape *in = &node->in[0].shape;
    bool keeps_order = true;
    for (int axis = 0; axis < in->rank; axis++) {
        const int64_t source = tensor_integer(&node->in[1], (size_t)axis);
        if (source < 0)
            return "does not take a negative axis in perm";
        keeps_order = keeps_order && source == axis;
    }
    const bool swap_shows = size_from_end(in, 0) > 1 && size_from_end(in, 1) > 1;
    return keeps_order && swap_shows && in->rank % 2 == 0
               ? "can swap the last two axes though perm keeps them all in place"
               : NULL;
}

static bool has_transpose_defect(const op_node *node)
{
    return has_too_many_axes(node) || (has_int8(node) && permutation_defect(node));
}

static bool refuse_transpose(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return has_too_many_axes(node) ? refuse_rank(ctx, node, plan)
                                   : refuse_defect(ctx, permutation_defect(node));
}

const op_claim cmsis_nn_layout_claims[] = {
    {"tflite.PAD", .takes = has_too_many_axes, .prepare = refuse_rank},
    {"tflite.PADV2", .takes = has_too_many_axes, .prepare = refuse_rank},
    {"tflite.TRANSPOSE", .takes = has_transpose_defect, .prepare = refuse_transpose},
    {0},
};
