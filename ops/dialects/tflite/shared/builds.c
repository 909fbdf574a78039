#include "ops/dialects/tflite/shared/builds.h"

#include <math.h>

enum { XNNPACK_MAX_RANK = 6 };

/* The delegate declines a tensor that names a later axis, even if it has one scale. */
static bool names_later_axis(const tensor *t)
{
    return t->quant.per_channel && t->quant.axis != 0;
}

bool is_for_xnnpack(const op_node *node, int activation)
{
    for (size_t i = 0; i < node->input_count; i++)
        if (names_later_axis(&node->in[i]))
            return false;
    return follows(node, ARITHMETIC_XNNPACK) && activation <= FUSED_RELU6 &&
           !names_later_axis(&node->out[0]) && node->out[0].shape.rank <= XNNPACK_MAX_RANK &&
           dtype_in(node->in[0].dtype, ON_F32 | TFLITE_BYTES);
}

bool xnnpack_swaps(const op_node *node)
{
    int back = 0;
    while (back < node->out[0].shape.rank && size_from_end(&node->out[0].shape, back) == 1)
        back++;
    return size_from_end(&node->in[0].shape, back) == 1;
}

code_range xnnpack_code_range(const op_node *node, int activation)
{
    const float_range real = open_float_range(activation);
    const float scale = tensor_scale(&node->out[0]);
    code_range range = output_range(node);
    range.min = (int32_t)fmax(range.min, nearbyintf(real.min / scale + (float)range.zero_point));
    range.max = (int32_t)fmin(range.max, nearbyintf(real.max / scale + (float)range.zero_point));
    return range;
}

rescaler xnnpack_rescaler(const op_node *node, float ratio)
{
    return rescaler_for(&node->arithmetic, ROUND_HALF_UP, nearbyintf(256 * ratio) / 256);
}

vector_blocks broadcast_blocks(const op_node *node, size_t size, bool *repeats_one)
{
    /* From the last axis, the kernels take five stretches: equal sizes, `a` repeated, equal, `b`
     * repeated, equal. `a` is the input that is repeated first. */
    const shape *a = &node->in[0].shape, *b = &node->in[1].shape;
    const int rank = node->out[0].shape.rank;
    size_t stretches[5] = {1, 1, 1, 1, 1};
    int back = 0;
    for (int i = 0; i < 5; i++) {
        if (i == 1 && size_from_end(a, back) != 1) {
            a = &node->in[1].shape;
            b = &node->in[0].shape;
        }
        for (; back < rank; back++) {
            int64_t in_a = size_from_end(a, back), in_b = size_from_end(b, back);
            if (i == 1 ? in_a != 1 : i == 3 ? in_b != 1 : in_a != in_b)
                break;
            stretches[i] *= (size_t)size_from_end(&node->out[0].shape, back);
        }
    }
    *repeats_one = stretches[0] == 1;
    return (vector_blocks){stretches[*repeats_one ? 1 : 0], back == rank ? size : 0};
}
