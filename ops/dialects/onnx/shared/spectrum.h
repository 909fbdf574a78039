/* What DFT and STFT have in common. A signal's last axis holds a real part, and perhaps an
 * imaginary one. */
#pragma once

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/fourier.h"
#include "ops/families/sum_error.h"

/* No longer transform could fit in memory. */
#define LONGEST_TRANSFORM ((int64_t)1 << 40)

#define SPECTRUM_NOTES "Computed in FP64, for any length, and rounded once."

/* Refuses a last axis that has neither size, or 2 where `must_be_real`. */
bool check_signal_parts(op_ctx *ctx, const tensor *signal, bool must_be_real);

/* The optional input `t` as a transform's length, or else `usual`. */
bool read_transform_length(op_ctx *ctx, const tensor *t, int64_t usual, int64_t *length);

/* `index` counts whole numbers, not their parts. */
complex_value signal_value(const tensor *signal, size_t index);

/* Where the results of transforms go: to the first output, or as tolerances to `atols`. */
typedef struct {
    const tensor *out;
    double *atols;
} spectrum_sink;

/* Stores `count` values, each times `factor`, from number `first` on and `step` apart. It stores
 * their conjugates if `conjugates`. */
void store_spectrum(const spectrum_sink *sink, const complex_value *values, size_t count,
                    size_t first, size_t step, double factor, bool conjugates);

/* For a sink with `atols`: makes the transform's first value the sum of its terms' magnitudes. */
static inline complex_value term_for(const spectrum_sink *sink, complex_value term)
{
    const double magnitude = fabs(term.real) + fabs(term.imaginary);
    return sink->atols ? (complex_value){isfinite(magnitude) ? magnitude : 0} : term;
}
