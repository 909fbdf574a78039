/* The broadcast loop against one that finds each element by division. */
#include "ops/families/sweep.h"
#include "ops/core/phrase.h"
#include "ops/core/random.h"

#include "tests/unit/support/unit.h"

/* Depends on both operands and the position, so any mix-up shows. */
static int32_t mix(int32_t x, int32_t y, size_t position)
{
    return x * 3 + y * 5 + (int32_t)(position % 251);
}

static void mix_row(const row *r)
{
    const int32_t *x = r->in[0], *y = r->in[1];
    for (size_t i = 0; i < r->count; i++)
        ((int32_t *)r->out)[i] = mix(x[i], y[i], r->position + i);
}

static size_t source_of(const shape *operand, const shape *result, size_t index)
{
    size_t source = 0, stride = 1;
    for (int back = 1; back <= operand->rank; back++) {
        size_t size = result->dims[result->rank - back], own = operand->dims[operand->rank - back];
        source += index % size % own * stride;
        index /= size;
        stride *= own;
    }
    return source;
}

static void check(op_ctx *ctx, rng *r, const sweep_port ports[2], const sweep_port *result)
{
    arena_mark before = ctx->arena->top;
    tensor in[2], out = {.dtype = result->stored, .shape = result->shape};
    for (size_t k = 0; k < 2; k++) {
        in[k] = (tensor){.dtype = ports[k].stored, .shape = ports[k].shape};
        assert_true(tensor_allocate(ctx, &in[k]));
        for (size_t i = 0, count = tensor_count(&in[k]); i < count; i++)
            element_set_bits(in[k].dtype, in[k].data, i, rng_between(r, -100, 100));
    }
    const void *data[] = {in[0].data, in[1].data};
    const sweep *s = sweep_prepare(ctx, mix_row, NULL, ports, 2, result);
    assert_done(ctx, s && tensor_allocate(ctx, &out) && sweep_run(ctx, s, data, out.data));
    for (size_t i = 0, count = tensor_count(&out); i < count; i++) {
        int32_t wanted = mix(tensor_integer(&in[0], source_of(&in[0].shape, &out.shape, i)),
                             tensor_integer(&in[1], source_of(&in[1].shape, &out.shape, i)), i);
        uint64_t alone = 0;
        if (i % 997 == 0)
            sweep_run_one(s, data, i, &alone);
        if (tensor_integer(&out, i) != wanted ||
            (i % 997 == 0 && element_integer(out.dtype, &alone, 0) != wanted))
            fail_msg("element %zu of %s with %s is wrong", i, shape_phrase(&in[0].shape).text,
                     shape_phrase(&in[1].shape).text);
    }
    arena_rewind(ctx->arena, before);
}

static void random_patterns_agree(void **state)
{
    static const int64_t sizes[] = {1, 2, 3, 5, 17, 95, 96, 130, 1023, 1025, 2500};
    op_ctx *ctx = &((api_ctx *)*state)->op;
    rng r = {1};
    for (int round = 0; round < 1500; round++) {
        sweep_port result = {{(int)rng_between(&r, 0, 5)}, round & 1 ? DT_I32 : DT_I16, DT_I32};
        sweep_port ports[2] = {{result.shape, round & 2 ? DT_I32 : DT_I8, DT_I32},
                               {result.shape, round & 4 ? DT_I32 : DT_I16, DT_I32}};
        for (int64_t axis = result.shape.rank - 1, count = 1; axis >= 0; axis--) {
            int64_t size = sizes[rng_next(&r) % COUNT_OF(sizes)], repeated = rng_between(&r, 0, 2);
            size = count * size > 8000 ? 2 : size;
            count *= result.shape.dims[axis] = size;
            for (int k = 0; k < 2; k++)
                ports[k].shape.dims[axis] = k == repeated ? 1 : size;
        }
        check(ctx, &r, ports, &result);
    }
}

static void results_large_enough_to_stream_agree_across_threads(void **state)
{
    op_ctx *ctx = &((api_ctx *)*state)->op;
    ctx->team = three_threads();
    const sweep_port result = {{3, {3, 1399, 1001}}, DT_I32, DT_I32};
    const shape others[] = {{3, {3, 1399, 1}}, {1, {1001}}};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        check(ctx, &(rng){2}, (sweep_port[]){result, {others[i], DT_I8, DT_I32}}, &result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REQUEST_TEST(random_patterns_agree),
        REQUEST_TEST(results_large_enough_to_stream_agree_across_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
