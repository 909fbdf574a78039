/* Sums of bytes pass through 16-bit partials. A plain 64-bit loop gives the expected totals. */
#include "ops/kernels/tally.h"
#include "ops/core/random.h"

#include "tests/unit/support/unit.h"

enum { TERMS = 400, COLUMNS = 37 };

static void check_lengths(isa set, dtype type, const uint8_t *bytes)
{
    for (size_t length = 1; length <= TERMS; length++) {
        int32_t totals[COLUMNS] = {0};
        KERNEL(set, tally)
            ->on[TALLY_SUM][type]
            .across(&(tally_span){totals, bytes, 1, 0, COLUMNS, 1, length, COLUMNS});
        for (size_t i = 0; i < COLUMNS; i++) {
            int64_t expected = 0;
            for (size_t j = 0; j < length; j++)
                expected += element_integer(type, bytes, j * COLUMNS + i);
            assert_int_equal(totals[i], expected);
        }
    }
}

static void sums_of_extreme_bytes_do_not_wrap(void **state)
{
    static const uint8_t extremes[] = {0x7f, 0x80, 0xff};
    uint8_t bytes[TERMS * COLUMNS];
    rng r = {0};
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = i % COLUMNS < sizeof extremes ? extremes[i % COLUMNS] : (uint8_t)rng_next(&r);
    for (isa set = 0; set < ISA_COUNT; set++) {
        if (!isa_is_available(set))
            continue;
        check_lengths(set, DT_I8, bytes);
        check_lengths(set, DT_U8, bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sums_of_extreme_bytes_do_not_wrap)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
