#include "ops/kernels/dynamic_range.h"

ALWAYS_INLINE int16_t centred_code(float code, float zero_point)
{
    const float raised = code > INT8_MIN ? code : INT8_MIN;
    return (int16_t)(int32_t)((raised < INT8_MAX ? raised : INT8_MAX) - zero_point);
}

static void quantize(const row_coding *coding, size_t count, const float *values, int16_t *centred)
{
    const float inverse = coding->inverse, zero_point = coding->zero_point;
    if (coding->rounding == TIES_TO_EVEN) {
        for (size_t i = 0; i < count; i++)
            centred[i] = centred_code(rintf(values[i] * inverse) + zero_point, zero_point);
        return;
    }
    const size_t in_blocks = coding->rounding == TIES_AWAY ? count : count - count % CODING_BLOCK;
    for (size_t i = 0; i < in_blocks; i++) {
        const float product = values[i] * inverse;
        centred[i] =
            centred_code(truncf(product + copysignf(0.5f, product)) + zero_point, zero_point);
    }
    for (size_t i = in_blocks; i < count; i++)
        centred[i] = centred_code(roundf(values[i] * inverse) + zero_point, zero_point);
}

ALWAYS_INLINE void scale_in_order(sum_scaling s, scale_order order)
{
    INDEPENDENT
    for (size_t i = 0; i < s.channels; i++) {
        const float real =
            scaled_sum(order, s.sums[i], s.input_scale, s.weight_scales[i], s.addends[i]);
        s.out[i] = clamped_real(real, s.min, s.max);
    }
}

static void scale_sums(const sum_scaling *scaling)
{
    if (scaling->order == SCALES_TOGETHER)
        scale_in_order(*scaling, SCALES_TOGETHER);
    else if (scaling->order == SCALES_WEIGHTS_FIRST)
        scale_in_order(*scaling, SCALES_WEIGHTS_FIRST);
    else
        scale_in_order(*scaling, SCALES_FUSED);
}

const dynamic_range_kernels ISA_NAME(dynamic_range) = {quantize, scale_sums};
