#include <math.h>
#include <sleef.h>

#include "ops/core/cancel.h"
#include "ops/dialects/tflite/shared/fft/fft.h"

enum { WORK_PER_POINT_AND_STAGE = 4, WORK_PER_TWIDDLE = 64 };

bool is_fft_length(int64_t length)
{
    if (length < 2 || length % 2 != 0)
        return false;
    for (int64_t factor = 2; factor <= 5; factor++)
        while (length % factor == 0)
            length /= factor;
    return length == 1;
}

double fft_work(int64_t length)
{
    return WORK_PER_POINT_AND_STAGE * (double)length * (1 + ilogb((double)length));
}

static void set_part(dtype type, void *parts, size_t index, double exact)
{
    if (dtype_is_float(type))
        element_set_real(type, parts, index, exact);
    else
        element_set_bits(type, parts, index,
                         (uint64_t)(int64_t)floor(0.5 + (double)dtype_max(type) * exact));
}

bool real_fft_plan(op_ctx *ctx, dtype type, size_t length, bool is_inverse, real_fft *fft)
{
    static const fft_functions *const functions[DT_COUNT] = {
        [DT_I16] = &fft_i16, [DT_I32] = &fft_i32, [DT_F32] = &fft_f32, [DT_F64] = &fft_f64};
    const size_t half = length / 2, count = half + half / 2;
    void *twiddles = ctx_alloc(ctx, count, 2 * dtype_size(type));
    *fft = (real_fft){functions[type], is_inverse, half, twiddles};
    pacer pace = {ctx};
    for (size_t i = 0; twiddles && i < count && keep_going(&pace, WORK_PER_TWIDDLE); i++) {
        const double phase = i < half ? 2 * M_PI * (double)i / (double)half
                                      : M_PI * ((double)(i - half + 1) / (double)half + 0.5);
        const double angle = is_inverse ? phase : -phase;
        set_part(type, twiddles, 2 * i, Sleef_cinz_cosd1_u10purec(angle));
        set_part(type, twiddles, 2 * i + 1, Sleef_cinz_sind1_u10purec(angle));
    }
    return twiddles && ctx_check_time(ctx);
}
