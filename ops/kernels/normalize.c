#include "ops/kernels/normalize.h"

#include "ops/kernels/math32.h"
#include "ops/kernels/math64.h"
#include "ops/kernels/partials.h"
#include "ops/kernels/row.h"

#define exp_nonpositive_f64 exp_f64

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type */
#define SOFTMAXES(suffix, T, Wrap, unused)                                                         \
    static inline void exponentiate_##suffix(const T *restrict in, T *restrict out, size_t count,  \
                                             T max, T beta)                                        \
    {                                                                                              \
        if (beta == 1)                                                                             \
            for (size_t i = 0; i < count; i++)                                                     \
                out[i] = exp_nonpositive_##suffix(in[i] - max);                                    \
        else                                                                                       \
            for (size_t i = 0; i < count; i++)                                                     \
                out[i] = exp_##suffix((in[i] - max) * beta);                                       \
    }                                                                                              \
    /* Fills `out` with the exponentials, and gives the maximum that it subtracted. */             \
    static T exponentials_##suffix(const T *in, T *out, size_t length, T beta, pacer *pace)        \
    {                                                                                              \
        T max = -INFINITY;                                                                         \
        COMBINE_RUN(T, COMBINE_GREATER, max, length, i, in[i]);                                    \
        for (size_t at = 0, count; at < length; at += count) {                                     \
            count = smaller(length - at, WORK_BETWEEN_LOOKS);                                      \
            exponentiate_##suffix(in + at, out + at, count, max, beta);                            \
            if (!keep_going(pace, count))                                                          \
                break;                                                                             \
        }                                                                                          \
        return max;                                                                                \
    }                                                                                              \
    static void softmax_##suffix(const void *in, void *values, size_t length, float beta,          \
                                 pacer *pace)                                                      \
    {                                                                                              \
        T *out = values;                                                                           \
        double sum = 0;                                                                            \
        exponentials_##suffix(in, out, length, beta, pace);                                        \
        if (!keep_going(pace, 0))                                                                  \
            return;                                                                                \
        COMBINE_RUN(double, COMBINE_SUM, sum, length, i, out[i]);                                  \
        for (size_t i = 0; i < length; i++)                                                        \
            out[i] = settled_##suffix(out[i] / (T)sum);                                            \
    }                                                                                              \
    /* The maximum's own 1 stays out of the sum, or it would swallow a tiny rest. */               \
    static void log_softmax_##suffix(const void *in, void *values, size_t length, float beta,      \
                                     pacer *pace)                                                  \
    {                                                                                              \
        T *out = values, max = exponentials_##suffix(in, out, length, beta, pace);                 \
        if (!keep_going(pace, 0))                                                                  \
            return;                                                                                \
        double rest = 0;                                                                           \
        size_t ones = 0;                                                                           \
        for (size_t i = 0; i < length; i++) {                                                      \
            ones += out[i] == 1;                                                                   \
            out[i] = out[i] == 1 ? 0 : out[i];                                                     \
        }                                                                                          \
        COMBINE_RUN(double, COMBINE_SUM, rest, length, i, out[i]);                                 \
        T log_sum = (T)log1p_f64(rest + ((double)ones - 1));                                       \
        INDEPENDENT                                                                                \
        for (size_t i = 0; i < length; i++)                                                        \
            out[i] = settled_##suffix((((const T *)in)[i] - max) * beta - log_sum);                \
    }

#define NORMALIZERS(suffix, T, Wrap, unused)                                                       \
    static moments moments_##suffix(const void *values, size_t length)                             \
    {                                                                                              \
        const T *in = values;                                                                      \
        double mean = 0, squares = 0;                                                              \
        COMBINE_RUN(double, COMBINE_SUM, mean, length, i, in[i]);                                  \
        mean /= (double)length;                                                                    \
        COMBINE_RUN(double, COMBINE_SUM, squares, length, i, (in[i] - mean) * (in[i] - mean));     \
        return (moments){mean, squares / (double)length};                                          \
    }                                                                                              \
    static void shift_##suffix(const void *in, void *out, size_t length, double mean,              \
                               double factor, double offset)                                       \
    {                                                                                              \
        INDEPENDENT                                                                                \
        for (size_t i = 0; i < length; i++)                                                        \
            ((T *)out)[i] =                                                                        \
                settled_##suffix((((const T *)in)[i] - (T)mean) * (T)factor + (T)offset);          \
    }                                                                                              \
    static void standardize_##suffix(const void *in, void *out, size_t length, double mean,        \
                                     double factor, const void *scale, const void *bias)           \
    {                                                                                              \
        INDEPENDENT                                                                                \
        for (size_t i = 0; i < length; i++)                                                        \
            ((T *)out)[i] = settled_##suffix((((const T *)in)[i] - (T)mean) * (T)factor *          \
                                                 ((const T *)scale)[i] +                           \
                                             ((const T *)bias)[i]);                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

EACH_FLOAT(SOFTMAXES, )
EACH_FLOAT(NORMALIZERS, )

const normalize_kernels ISA_NAME(normalize) = {{
    [DT_F32] = {softmax_f32, log_softmax_f32, moments_f32, shift_f32, standardize_f32},
    [DT_F64] = {softmax_f64, log_softmax_f64, moments_f64, shift_f64, standardize_f64},
}};
