#include "ops/arithmetics/onnxruntime/layer_norm.h"

#include "ops/arithmetics/onnxruntime/builds.h"

enum { AVX_LANES = 8 };

typedef struct {
    float mean, variance;
} moments;

/* Adding -0 changes no number, not even a zero's sign. */
static float offset_at(const row_parameters *p, size_t index)
{
    return p->offset ? p->offset[index] : -0.0f;
}

/* The mean is found in FP64, and the squares are summed in eight lanes. */
static moments moments_in_lanes(const float *x, size_t length)
{
    double sums[4] = {0};
    size_t i = 0;
    for (; i < length / 4 * 4; i++)
        sums[i % 4] += x[i];
    double sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (; i < length; i++)
        sum += x[i];
    const float mean = (float)(sum / (double)length);
    float v[AVX_LANES] = {0};
    for (i = 0; i < length / AVX_LANES * AVX_LANES; i++)
        v[i % AVX_LANES] = fmaf(x[i] - mean, x[i] - mean, v[i % AVX_LANES]);
    float squares = ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7]));
    for (; i < length; i++)
        squares = fmaf(x[i] - mean, x[i] - mean, squares);
    return (moments){mean, squares / (float)length};
}

/* The moments are updated with each element, as in Welford's method. */
static void normalize_one_by_one(const op_arithmetic *a, const row_parameters *p, const float *x,
                                 float *y, size_t length)
{
    float mean = 0, squares = 0;
    for (size_t i = 0; i < length; i++) {
        const float step = x[i] - mean;
        mean += step / (float)(i + 1);
        squares = arithmetic_multiply_add(a, step, x[i] - mean, squares);
    }
    const float deviation = sqrtf(squares / (float)length + p->epsilon);
    for (size_t i = 0; i < length; i++)
        y[i] = arithmetic_multiply_add(a, (x[i] - mean) / deviation, p->gain[i], offset_at(p, i));
}

void normalize_row(const op_arithmetic *arithmetic, const row_parameters *parameters,
                   const float *x, float *y, size_t length)
{
    if (is_on_arm(arithmetic) || length < AVX_LANES) {
        normalize_one_by_one(arithmetic, parameters, x, y, length);
        return;
    }
    const moments found = moments_in_lanes(x, length);
    const float factor = 1 / sqrtf(found.variance + parameters->epsilon);
    for (size_t i = 0; i < length; i++)
        y[i] = fmaf((x[i] - found.mean) * factor, parameters->gain[i], offset_at(parameters, i));
}
