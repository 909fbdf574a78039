/* Max pools against a walk over each window, on values among which the order matters. */
#include <math.h>
#include <string.h>

#include "ops/core/random.h"
#include "ops/families/pool.h"

#include "tests/unit/support/unit.h"

enum { POOLS = 300 };

static pool_spec random_pool(rng *r)
{
    pool_spec spec = {.kind = TALLY_GREATEST, .has_channels_last = rng_one_in(r, 2)};
    spec.window.rank = rng_one_in(r, 4) ? 1 : 2;
    spec.window.ceil_mode = rng_one_in(r, 3);
    for (int i = 0; i < spec.window.rank; i++) {
        window_axis *a = &spec.window.axes[i];
        a->kernel = rng_between(r, 1, 4);
        a->input = a->kernel + rng_between(r, 0, rng_one_in(r, 3) ? 70 : 9);
        a->stride = rng_between(r, 1, 3);
        a->dilation = 1;
        a->before = rng_between(r, 0, a->kernel - 1);
        a->after = rng_between(r, 0, a->kernel - 1);
    }
    return spec;
}

static tensor tensor_for(op_ctx *ctx, const pool_spec *spec, dtype type, int64_t channels,
                         bool is_output)
{
    const window *w = &spec->window;
    tensor t = {.name = "t", .dtype = type, .shape = {w->rank + 2, {2}}};
    t.shape.dims[spec->has_channels_last ? w->rank + 1 : 1] = channels;
    for (int i = 0; i < w->rank; i++)
        t.shape.dims[i + 2 - spec->has_channels_last] =
            is_output ? w->axes[i].output : w->axes[i].input;
    assert_done(ctx, tensor_allocate(ctx, &t));
    return t;
}

static void fill(rng *r, const tensor *t)
{
    static const float awkward[] = {0.0f, -0.0f, NAN, -INFINITY, -1, -2, -0.0f, 0.0f, 1};
    for (size_t i = 0; i < tensor_count(t); i++) {
        if (t->dtype == DT_F32)
            ((float *)t->data)[i] = awkward[rng_next(r) % COUNT_OF(awkward)];
        else
            ((uint8_t *)t->data)[i] = (uint8_t)rng_next(r);
    }
}

static double value_of(const tensor *t, size_t i)
{
    return t->dtype == DT_F32 ? tensor_real(t, i) : (double)tensor_integer(t, i);
}

static void check_pool(op_ctx *ctx, const op_node *node, const pool_spec *spec, int seed)
{
    op_plan plan;
    assert_done(ctx, pool_plan(ctx, node, &plan, spec) && plan.execute(ctx, node, plan.state));
    for (size_t i = 0; i < tensor_count(node->out); i++) {
        double expected = -INFINITY, got = value_of(node->out, i);
        pool_walk walk = pool_walk_from(plan.state, i);
        for (size_t at; pool_walk_next(&walk, &at);)
            expected = value_of(node->in, at) > expected ? value_of(node->in, at) : expected;
        if (got != expected || signbit(got) != signbit(expected))
            fail_msg("pool %d on %s: output %zu is %g, not %g", seed, isa_name(ctx->isa), i, got,
                     expected);
    }
}

static void each_window_gives_its_first_greatest_number(void **state)
{
    static const dtype types[] = {DT_F32, DT_F32, DT_I8, DT_U8};
    op_ctx *ctx = &((api_ctx *)*state)->op;
    for (int seed = 0; seed < POOLS; seed++) {
        arena_mark before = ctx->arena->top;
        rng r = {seed};
        pool_spec spec = random_pool(&r);
        assert_done(ctx, window_resolve(ctx, &(tensor){.name = "t"}, &spec.window));
        dtype type = types[rng_next(&r) % COUNT_OF(types)];
        int64_t channels = rng_between(&r, 1, spec.has_channels_last && seed % 4 == 0 ? 70 : 4);
        tensor in = tensor_for(ctx, &spec, type, channels, false);
        tensor out = tensor_for(ctx, &spec, type, channels, true);
        fill(&r, &in);
        op_node node = {.in = &in, .input_count = 1, .out = &out, .output_count = 1};
        for (ctx->isa = 0; ctx->isa < ISA_COUNT; ctx->isa++)
            if (isa_is_available(ctx->isa))
                check_pool(ctx, &node, &spec, seed);
        arena_rewind(ctx->arena, before);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {REQUEST_TEST(each_window_gives_its_first_greatest_number)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
