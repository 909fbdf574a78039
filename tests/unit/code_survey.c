/* Comparing 8-bit codes has kernels of its own. They must find what the general ones do in the same
 * values as INT16. */
#include <string.h>

#include "ops/core/random.h"
#include "ops/verify/compare.h"
#include "ops/verify/similarity.h"

#include "tests/unit/support/unit.h"

enum { CASES = 120, MOST_ELEMENTS = 70000 };

static tensor widened(op_ctx *ctx, const tensor *t)
{
    tensor wide = *t;
    wide.dtype = DT_I16;
    assert_done(ctx, tensor_allocate(ctx, &wide));
    for (size_t i = 0; i < tensor_count(t); i++)
        element_set_bits(DT_I16, wide.data, i, tensor_integer(t, i));
    return wide;
}

static void fill_pair(op_ctx *ctx, rng *r, tensor *wanted, tensor *got)
{
    assert_done(ctx, tensor_allocate(ctx, wanted) && tensor_allocate(ctx, got));
    const int64_t reach = 1 << rng_between(r, 0, 8), rarity = 1 << 3 * rng_between(r, 0, 4);
    const int64_t least = rng_one_in(r, 3) ? 1 : -reach;
    for (size_t i = 0; i < tensor_count(wanted); i++) {
        const uint64_t code = rng_next(r);
        element_set_bits(wanted->dtype, wanted->data, i, code);
        element_set_bits(got->dtype, got->data, i,
                         code + (rng_one_in(r, rarity) ? rng_between(r, least, reach) : 0));
    }
}

#define assert_same(field) assert_memory_equal(&a->field, &b->field, sizeof a->field)

static void assert_same_findings(const tensor_comparison *a, const tensor_comparison *b)
{
    assert_same(off_count);
    assert_same(max_error);
    assert_same(max_relative_error);
    assert_same(max_ulps);
    assert_same(below);
    assert_same(above);
    assert_same(equal);
    assert_same(too_low);
    assert_same(too_high);
    assert_same(toward_zero);
    assert_same(first);
    assert_same(worst);
    assert_same(listed);
    if (a->off_count > 0)
        assert_memory_equal(a->is_off, b->is_off, a->elements);
}

static void bytes_compare_as_shorts_do(void **state)
{
    op_ctx *ctx = &((api_ctx *)*state)->op;
    for (int seed = 0; seed < CASES; seed++) {
        const arena_mark before = ctx->arena->top;
        rng r = {seed};
        tensor wanted = {.dtype = seed % 2 ? DT_I8 : DT_U8,
                         .shape = {1, {rng_between(&r, 0, seed % 3 ? 700 : MOST_ELEMENTS)}}};
        const int64_t zero = rng_between(&r, dtype_min(wanted.dtype), dtype_max(wanted.dtype));
        wanted.quant = (quantization){.count = 1, .zero_points = &zero};
        tensor got = wanted;
        fill_pair(ctx, &r, &wanted, &got);
        const tensor wide_wanted = widened(ctx, &wanted), wide_got = widened(ctx, &got);
        const op_tolerance tolerance = {rng_one_in(&r, 2) ? 0 : 1 << rng_between(&r, 0, 8)};
        tensor_comparison general, own;
        assert_done(ctx, compare_tensors(ctx, &tolerance, &wide_wanted, &wide_got, NULL, &general));
        const isa best = ctx->isa;
        for (ctx->isa = 0; ctx->isa < ISA_COUNT; ctx->isa++) {
            if (!isa_is_available(ctx->isa))
                continue;
            assert_done(ctx, compare_tensors(ctx, &tolerance, &wanted, &got, NULL, &own));
            assert_same_findings(&own, &general);
        }
        ctx->isa = best;
        const similarity narrow = similarity_of(&wanted, &got, zero);
        const similarity wide = similarity_of(&wide_wanted, &wide_got, zero);
        assert_memory_equal(&narrow, &wide, sizeof wide);
        arena_rewind(ctx->arena, before);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {REQUEST_TEST(bytes_compare_as_shorts_do)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
