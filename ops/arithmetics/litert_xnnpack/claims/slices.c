/* XNNPACK takes an end of 0 to mean the end of the axis. */
#include "ops/arithmetics/xnnpack/delegate.h"
#include "ops/dialects/tflite/shared/layout.h"

static bool misreads_end(const op_node *node)
{
    const slice_options *options = node->attrs;
    const tensor *begins = &node->in[1], *ends = &node->in[2], *strides = &node->in[3];
    bool has_end_of_zero = false;
    for (size_t axis = 0; axis < tensor_count(strides); axis++) {
        if (tensor_integer(strides, axis) != 1)
            return false;
        const bool is_from_begin = options->offset && !(options->begin_mask >> axis & 1);
        const int64_t origin = is_from_begin ? tensor_integer(begins, axis) : 0;
        has_end_of_zero |=
            !(options->end_mask >> axis & 1) && origin + tensor_integer(ends, axis) == 0;
    }
    return has_end_of_zero && xnnpack_takes(node) && !options->ellipsis_mask &&
           !options->new_axis_mask && !options->shrink_axis_mask;
}

static bool refuse_end(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return fail(ctx, ERR_UNSUPPORTED, "/arithmetic",
                "XNNPACK takes an end of 0 to mean the end of the axis, which opserve does not "
                "follow; set end_mask, or give another arithmetic");
}

const op_claim litert_xnnpack_slices_claims[] = {
    {"tflite.STRIDED_SLICE", .takes = misreads_end, .prepare = refuse_end},
    {0},
};
