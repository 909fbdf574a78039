#include "ops/arithmetics/onnxruntime/reciprocal.h"

#include "ops/arithmetics/onnxruntime/builds.h"

/* Arm's FRECPE of a finite number other than 0: nine bits, from the operand's first nine. */
static float estimate(float x)
{
    int exponent;
    const int leading = (int)(frexpf(fabsf(x), &exponent) * 512);
    const int result = ((1 << 19) / (2 * leading + 1) + 1) / 2;
    return copysignf(ldexpf((float)result / 256, -exponent), x);
}

float reciprocal_at(const op_arithmetic *arithmetic, float x, size_t index, size_t count)
{
    if (!is_on_arm(arithmetic) || index >= count / 4 * 4 || !isfinite(x) || x == 0)
        return 1 / x;
    float y = estimate(x);
    for (int step = 0; step < 2; step++)
        y *= fmaf(-x, y, 2);
    return y;
}
