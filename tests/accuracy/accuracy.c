/* Finds each FP32 kernel's worst error over all 2^32 inputs. See docs/accuracy.md.
 *
 *     accuracy [STRIDE [FUNCTION...]]
 *
 * A STRIDE above 1 takes one block of inputs in that many, and also holds the scalar kernels to
 * the same bits. Calling the C library for every input would take hours, so a cheap estimate
 * screens each block, and the library measures those that may hold a new worst case. */
#include <stdio.h>
#include <stdlib.h>

#include "ops/core/half.h"
#include "tests/accuracy/functions.h"

enum { BLOCK = 1024, BLOCKS = 1 << 22, BLOCKS_PER_BINADE = (1 << 23) / BLOCK };

/* In ulps: what the estimate may be off by, and what a new worst case must add. */
static const double slack = 1e-3;

typedef struct {
    double ulps;
    float at;
} worst_case;

/* The reciprocal of the FP32 spacing at `exact`. */
static inline double per_ulp(double exact)
{
    double binade = f64_from_bits(f64_bits(exact) & 0x7ff0000000000000u);
    return f64_from_bits(((uint64_t)(2046 + 23) << 52) -
                         f64_bits(binade < 0x1p-126 ? 0x1p-126 : binade));
}

/* A wrong NaN, infinity or sign is infinitely wrong. An overflow counts as 2^128. */
static double error_in_ulps(float got, double exact)
{
    if (isnan(got) || isnan(exact))
        return isnan(got) && isnan(exact) ? 0 : INFINITY;
    if (!signbit(got) != !signbit(exact))
        return INFINITY;
    if (isinf(got) && isinf((float)exact))
        return 0;
    return fabs((isinf(got) ? copysign(0x1p128, got) : got) - exact) * per_ulp(exact);
}

/* The cubic through four values, if it also fits a fifth. */
static bool interpolate(const function *f, const float *x, double *estimate)
{
    enum { STEP = (BLOCK - 1) / 3, PROBE = STEP / 2 };
    double a = f->exact(x[0]), b = f->exact(x[STEP]), c = f->exact(x[BLOCK - 1 - STEP]),
           d = f->exact(x[BLOCK - 1]);
    double first = b - a, second = (c - b - first) / 2, third = ((d - a) - 3 * (c - b)) / 6;
    for (int i = 0; i < BLOCK; i++) {
        double t = i * (1.0 / STEP);
        estimate[i] = a + t * (first + (t - 1) * (second + (t - 2) * third));
    }
    double probe = f->exact(x[PROBE]);
    return fabs(estimate[PROBE] - probe) * per_ulp(probe) < slack / 2;
}

/* f(x + d) = f(x) cos d + f'(x) sin d, where the offsets d are the same all through a binade. */
static void add_angles(const function *f, const float *x, double *estimate)
{
    static double spacing, sines[BLOCK], cosines[BLOCK];
    if (spacing != (double)x[1] - x[0]) {
        spacing = (double)x[1] - x[0];
        for (int i = 0; i < BLOCK; i++)
            sincos(i * spacing, &sines[i], &cosines[i]);
    }
    double value = f->exact(x[0]), slope = f->derivative(x[0]);
    for (int i = 0; i < BLOCK; i++)
        estimate[i] = value * cosines[i] + slope * sines[i];
}

/* Whether the block surely holds no error above `ulps`. */
static bool screen(const function *f, const float *x, const float *y, double ulps)
{
    const float first = (float)f->exact(x[0]), last = (float)f->exact(x[BLOCK - 1]);
    uint64_t suspects = 0;
    if (!isfinite(first) || (first == 0 && last == 0)) {
        int others = 0;
        for (int i = 0; i < BLOCK; i++)
            others |= isnan(first) ? y[i] == y[i] : f32_bits(y[i]) != f32_bits(first);
        if (!others && (first == last || (isnan(first) && isnan(last))))
            return first != 0 || ulps >= 0.5;
    }
    double estimate[BLOCK];
    if (f->derivative)
        add_angles(f, x, estimate);
    else if (!interpolate(f, x, estimate))
        return false;
    for (int i = 0; i < BLOCK; i++)
        suspects |= (uint64_t) !(fabs(y[i] - estimate[i]) * per_ulp(estimate[i]) <= ulps) |
                    (f64_bits(y[i]) ^ f64_bits(estimate[i])) >> 63;
    return !suspects;
}

static void run(const function *f, const float *x, float *y)
{
    f->kernel->on[DT_F32](&(row){.count = BLOCK, .in = {x}, .out = y, .args = &f->args});
}

static void measure_block(const function *f, const function *twin, uint32_t block,
                          worst_case *worst)
{
    float x[BLOCK], y[BLOCK], twin_y[BLOCK];
    for (uint32_t i = 0; i < BLOCK; i++)
        x[i] = f32_from_bits(block * BLOCK + i);
    run(f, x, y);
    if (twin) {
        run(twin, x, twin_y);
        for (int i = 0; i < BLOCK; i++)
            if (f32_bits(y[i]) != f32_bits(twin_y[i]) && !(isnan(y[i]) && isnan(twin_y[i])))
                *worst = (worst_case){INFINITY, x[i]};
    }
    /* Zeros, ones and infinities start a binade. */
    if (block % BLOCKS_PER_BINADE > 0 && screen(f, x, y, worst->ulps + slack))
        return;
    for (int i = 0; i < BLOCK; i++) {
        double ulps = error_in_ulps(y[i], f->exact(x[i]));
        if (ulps > worst->ulps)
            *worst = (worst_case){ulps, x[i]};
    }
}

static bool is_wanted(const char *name, int argc, char **argv)
{
    for (int i = 2; i < argc; i++)
        if (strcmp(argv[i], name) == 0)
            return true;
    return argc <= 2;
}

int main(int argc, char **argv)
{
    const long stride = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    function fastest[MAX_FUNCTIONS], scalar[MAX_FUNCTIONS];
    size_t count = list_functions(isa_best(), fastest), measured = 0, failures = 0;
    list_functions(ISA_SCALAR, scalar);
    for (size_t k = 0; k < count && stride > 0 && stride <= BLOCKS; k++) {
        const function *f = &fastest[k];
        if (!is_wanted(f->name, argc, argv))
            continue;
        worst_case worst = {0};
        for (uint32_t block = 0; block < BLOCKS && !isinf(worst.ulps); block++)
            if (stride == 1 || block % BLOCKS_PER_BINADE == 0 || block % (uint32_t)stride == 0)
                measure_block(f, stride > 1 ? &scalar[k] : NULL, block, &worst);
        printf("%-4s %-10s %6.3f ulps at %-15.9g bound %.2f\n",
               worst.ulps > f->bound ? "FAIL" : "ok", f->name, worst.ulps, worst.at, f->bound);
        fflush(stdout);
        measured++;
        failures += worst.ulps > f->bound;
    }
    if (measured == 0)
        fputs("usage: accuracy [STRIDE [FUNCTION...]]\n", stderr);
    return measured == 0 ? 2 : failures > 0;
}
