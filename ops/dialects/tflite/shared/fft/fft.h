/* The Fourier transform of real samples, with the roundings of KISS FFT, bit for bit.
 *
 * INT16 and INT32 divide by the radix before each stage, so both directions come out divided by the
 * length. Their sums wrap. FP32 and FP64 are scaled in neither direction.
 *
 * A point is two elements of the datatype: its real part, then its imaginary one. */
#pragma once

#include "ops/core/context.h"

typedef struct real_fft real_fft;

typedef struct {
    /* The complex transform of `half` points, which lie `stride` points apart in `in`. */
    void (*of_points)(const real_fft *fft, const void *in, size_t stride, void *out);
    /* Between 2 * half samples and half + 1 points. `scratch` has `half` points. */
    void (*forward)(const real_fft *fft, const void *samples, void *spectrum, void *scratch);
    void (*inverse)(const real_fft *fft, const void *spectrum, void *samples, void *scratch);
} fft_functions;

extern const fft_functions fft_i16, fft_i32, fft_f32, fft_f64;

struct real_fft {
    const fft_functions *run;
    bool is_inverse;
    size_t half;              /* of the length: the size of the complex transform */
    const void *twiddles;     /* that transform's, then those that part its even and odd samples */
    const struct op_ctx *ctx; /* optional: a long transform stops once this is cancelled */
};

/* Whether it is even, and has no prime factor above 5. */
bool is_fft_length(int64_t length);

/* In simple operations, for one row. */
double fft_work(int64_t length);

bool real_fft_plan(op_ctx *ctx, dtype type, size_t length, bool is_inverse, real_fft *fft);
