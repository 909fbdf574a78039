/* Discrete Fourier transforms of any length, in FP64, in time proportional to n log n. */
#pragma once

#include "ops/core/cancel.h"
#include "ops/core/context.h"

typedef struct {
    double real, imaginary;
} complex_value;

/* `count` transforms of one length. Any thread may call the two functions. */
typedef struct {
    size_t count, length;
    void (*load)(const void *args, size_t number, complex_value *signal);
    void (*store)(const void *args, size_t number, const complex_value *spectrum);
    const void *args;
} fourier_batch;

/* spectrum[k] = the sum over n of signal[n] * e^(-2 pi i k n / length). */
bool fourier_transform(op_ctx *ctx, const fourier_batch *batch);

/* In simple operations, for one transform. */
double fourier_work(double length);
