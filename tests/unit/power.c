/* Two operands are too many for tests/accuracy, so FP32 pow meets the C library's FP64 here. */
#include "ops/core/half.h"
#include "ops/core/random.h"
#include "ops/kernels/transcendental.h"
#include "tests/unit/support/unit.h"

enum { COUNT = 1 << 10 };

/* Either neighbour of a value within a hundredth of an ulp of a tie will do. */
static void check(const float *x, const float *y, size_t count)
{
    float got[COUNT];
    for (isa set = 0; set < ISA_COUNT; set++) {
        if (!isa_is_available(set))
            continue;
        KERNEL(set, power)->on[DT_F32](&(row){count, {x, y}, got});
        for (size_t i = 0; i < count; i++) {
            double exact = pow((double)x[i], (double)y[i]);
            if (f32_bits(got[i]) != f32_bits(exact * (1 + 0x1p-31)) &&
                f32_bits(got[i]) != f32_bits(exact * (1 - 0x1p-31)) &&
                !(isnan(got[i]) && isnan(exact)))
                fail_msg("%s: pow(%a, %a) is %a, not %a", isa_name(set), x[i], y[i], got[i], exact);
        }
    }
}

static void special_values(void **state)
{
    static const float magnitudes[] = {
        0,    0x1p-149f, 1e-30f, 0.5f,        1 - 0x1p-24f,    1,        1 + 0x1p-23f, 2,
        2.5f, 3,         127,    0x1p24f - 1, 0x1.fffffep127f, INFINITY, NAN};
    const size_t n = COUNT_OF(magnitudes);
    float x[COUNT], y[COUNT];
    for (size_t i = 0; i < 4 * n * n; i++) {
        x[i] = magnitudes[i / 4 % n] * (i & 1 ? -1 : 1);
        y[i] = magnitudes[i / 4 / n] * (i & 2 ? -1 : 1);
    }
    check(x, y, 4 * n * n);
}

static void results_of_every_size(void **state)
{
    rng r = {1};
    float x[COUNT], y[COUNT];
    for (int round = 0; round < 200; round++) {
        for (size_t i = 0; i < COUNT; i++) {
            x[i] = i % 2 ? f32_from_bits(rng_next(&r) >> 33) : (float)rng_real(&r, 0.5, 2);
            y[i] = (float)(rng_real(&r, -152, 130) / log2((double)x[i]));
        }
        check(x, y, COUNT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(special_values),
                                       cmocka_unit_test(results_of_every_size)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
