/* Tiles of every shape give the bits of the plain formula, on random convolutions. Each instruction
 * set's tiles run in plain C, and also as they are built if this CPU has the set. */
#include <string.h>

#include "ops/core/random.h"
#include "ops/families/contraction/tiling.h"
#include "ops/families/convolution.h"

#include "tests/unit/support/unit.h"

extern const tile_kernels tiles_like_avx2, tiles_like_avx512, tiles_like_avx512vnni,
    tiles_like_neon, tiles_like_neondot;

enum { LAYERS = 800, MOST_PRODUCTS = 400000 };
enum { INPUT, WEIGHTS, BIAS, OPERANDS };

typedef struct {
    tensor in[OPERANDS], out;
    op_node node;
    op_plan plan;
} layer;

static tensor random_tensor(op_ctx *ctx, rng *r, dtype type, int64_t count)
{
    tensor t = {.name = "t", .dtype = type, .shape = {1, {count}}};
    assert_done(ctx, tensor_allocate(ctx, &t));
    /* Extreme values are where an instruction would saturate. */
    bool is_extreme = rng_one_in(r, 8);
    for (int64_t i = 0; i < count; i++) {
        if (dtype_in(type, ON_FLOATS))
            element_set_real(type, t.data, i, rng_real(r, -2, 2));
        else if (type == DT_I32)
            element_set_bits(type, t.data, i, rng_between(r, -9999, 9999));
        else
            element_set_bits(type, t.data, i, is_extreme ? 0x8080 - rng_one_in(r, 9) : rng_next(r));
    }
    return t;
}

static window_axis random_axis(rng *r, int64_t longest, bool is_transposed)
{
    window_axis a = {.input = rng_between(r, 1, longest)};
    a.kernel = rng_between(r, 1, 4);
    a.stride = rng_between(r, 1, is_transposed ? 4 : 2);
    a.dilation = rng_one_in(r, 3) ? rng_between(r, 2, 3) : 1;
    a.before = rng_one_in(r, 2) ? 0 : rng_between(r, -1, window_extent(&a));
    int64_t after = rng_one_in(r, 2) ? 0 : rng_between(r, 0, 2);
    a.output = is_transposed ? (a.input - 1) * a.stride + window_extent(&a) - a.before + after
                             : (a.input + a.before + after - window_extent(&a)) / a.stride + 1;
    a.output = a.output > 0 ? a.output : 1;
    return a;
}

static convolution random_convolution(rng *r)
{
    convolution conv = {.weights_port = WEIGHTS, .bias_port = BIAS};
    conv.layout = rng_one_in(r, 2) ? NHWC_OHWI : NCHW_OIHW;
    conv.is_transposed = rng_one_in(r, 3);
    conv.batch = rng_between(r, 1, 2);
    bool is_depthwise = rng_one_in(r, 4), is_deep = rng_one_in(r, 6);
    conv.groups = is_depthwise ? rng_between(r, 2, 40) : 1 + rng_one_in(r, 4);
    conv.input_channels = conv.output_channels = conv.groups;
    if (!is_depthwise) {
        conv.input_channels *= rng_between(r, 1, is_deep ? 900 : 12);
        conv.output_channels *= rng_between(r, 1, rng_one_in(r, 2) ? 130 : 20);
    }
    conv.window.rank = (int)rng_between(r, 1, 3);
    static const int64_t longest[] = {0, 500, 30, 7};
    for (int i = 0; i < conv.window.rank; i++)
        conv.window.axes[i] =
            random_axis(r, rng_one_in(r, 3) ? longest[conv.window.rank] : 7, conv.is_transposed);
    return conv;
}

/* As in MobileNet. Some instruction sets have a kernel for just these. */
static convolution random_small_depthwise(rng *r)
{
    convolution conv = {.weights_port = WEIGHTS, .bias_port = BIAS, .layout = NHWC_OHWI};
    conv.batch = rng_between(r, 1, 2);
    conv.groups = conv.input_channels = conv.output_channels = rng_between(r, 2, 150);
    conv.window.rank = 2;
    for (window_axis *a = conv.window.axes; a < conv.window.axes + conv.window.rank; a++) {
        *a = (window_axis){.input = rng_between(r, 1, 22), .kernel = 3, .dilation = 1};
        a->stride = rng_between(r, 1, 2);
        a->before = rng_between(r, -1, 3);
        a->output = rng_between(r, 1, a->input / a->stride + 3);
    }
    return conv;
}

static integer_recipe random_recipe(op_ctx *ctx, rng *r, const layer *l, size_t channels)
{
    static const rounding_mode roundings[] = {ROUND_DOUBLE, ROUND_DOUBLE_UP, ROUND_HALF_UP,
                                              ROUND_FLOOR, ROUND_FP32_HALF_EVEN};
    dtype input = l->in[INPUT].dtype, weights = l->in[WEIGHTS].dtype, out = l->out.dtype;
    int32_t *zero_points = ctx_zeroed(ctx, channels, sizeof *zero_points);
    rescaler *rescalers = ctx_zeroed(ctx, channels, sizeof *rescalers);
    bool is_symmetric = rng_one_in(r, 2);
    rounding_mode rounding = roundings[rng_next(r) % COUNT_OF(roundings)];
    for (size_t i = 0; i < channels; i++) {
        zero_points[i] = is_symmetric ? (weights == DT_U8) * 128
                                      : rng_between(r, dtype_min(weights), dtype_max(weights));
        /* A power of two meets ties. */
        int64_t multiplier = rng_one_in(r, 2) ? 1 << 30 : rng_between(r, 1 << 30, INT32_MAX);
        int shift = (int)rng_between(r, -12, -7);
        rescalers[i] = (rescaler){multiplier, shift, rounding, ldexp(multiplier, shift - 31)};
    }
    integer_recipe recipe = {.weight_zero_points = zero_points, .sums_in_64_bits = out == DT_I64};
    if (input != DT_I16)
        recipe.input_zero_point = rng_between(r, dtype_min(input), dtype_max(input));
    if (dtype_size(out) == 1) {
        recipe.rescalers = rescalers;
        recipe.range = (code_range){rng_between(r, dtype_min(out), dtype_max(out)), dtype_min(out),
                                    dtype_max(out) - 3, out};
    }
    return recipe;
}

static void plan_layer(op_ctx *ctx, rng *r, const convolution *conv, layer *l)
{
    static const dtype types[][3] = {{DT_F32, DT_F32, DT_F32}, {DT_F32, DT_F32, DT_F32},
                                     {DT_F16, DT_F16, DT_F16}, {DT_I8, DT_I8, DT_I8},
                                     {DT_U8, DT_U8, DT_U8},    {DT_U8, DT_I8, DT_I32},
                                     {DT_I8, DT_U8, DT_I32},   {DT_I16, DT_I8, DT_I64}};
    const dtype *type = types[rng_next(r) % COUNT_OF(types)];
    bool is_float = dtype_in(type[0], ON_FLOATS);
    l->node = (op_node){.in = l->in, .input_count = OPERANDS, .out = &l->out, .output_count = 1};
    l->node.arithmetic.faults = rng_one_in(r, 4) ? FAULT_ZERO_PADDING : 0;
    l->in[BIAS] = random_tensor(ctx, r, is_float ? type[0] : DT_I32, conv->output_channels);
    contraction c = convolution_contraction(&l->node, conv);
    l->in[INPUT] = random_tensor(ctx, r, type[0], conv->batch * c.input.step.batch);
    l->in[WEIGHTS] = random_tensor(ctx, r, type[1], c.groups * c.weights.step.group);
    l->out = random_tensor(ctx, r, type[2], conv->batch * c.output.batch);
    if (is_float) {
        assert_done(ctx, float_contraction_plan(ctx, &l->node, &l->plan, &c, PLAIN_FLOATS));
        return;
    }
    integer_recipe recipe = random_recipe(ctx, r, l, conv->output_channels);
    assert_done(ctx, integer_contraction_plan(ctx, &l->node, &l->plan, &c, &recipe));
}

/* False if tiles do not suit the layer. */
static bool check_tiles(op_ctx *ctx, const layer *l, const tile_kernels *kernels,
                        const void *expected, int seed)
{
    contraction_plan p = *(const contraction_plan *)l->plan.state;
    p.tiling = NULL;
    assert_done(ctx, choose_tiling(ctx, &l->node, &p, kernels));
    const packed_weights *weights = p.tiling ? pack_weights(ctx, &l->node, &p, false) : NULL;
    if (!weights || !weights->suit_tiles)
        return false;
    memset(l->out.data, 0x55, tensor_bytes(&l->out));
    assert_done(ctx, run_tiles(ctx, &l->node, &p, weights));
    if (memcmp(l->out.data, expected, tensor_bytes(&l->out)) != 0)
        fail_msg("layer %d differs in form %d, with %zu panels of %zu rows, on %s", seed,
                 p.tiling->form, kernels->sizes->panels, kernels->sizes->rows, isa_name(ctx->isa));
    return true;
}

static double products(const convolution *conv)
{
    const int64_t channel_pairs = conv->input_channels / conv->groups * conv->output_channels;
    double count = (double)conv->batch * window_volume(&conv->window) * (double)channel_pairs;
    for (int i = 0; i < conv->window.rank; i++)
        count *= (double)conv->window.axes[i].output;
    return count;
}

static void every_shape_of_tile_gives_the_formula(void **state)
{
    static const tile_kernels *const stand_ins[] = {&tiles_like_avx2, &tiles_like_avx512,
                                                    &tiles_like_avx512vnni, &tiles_like_neon,
                                                    &tiles_like_neondot};
    op_ctx *ctx = &((api_ctx *)*state)->op;
    int tiled = 0;
    for (int seed = 0; seed < LAYERS; seed++) {
        arena_mark before = ctx->arena->top;
        rng r = {seed};
        convolution conv;
        do
            conv = seed % 4 == 3 ? random_small_depthwise(&r) : random_convolution(&r);
        while (products(&conv) > MOST_PRODUCTS);
        layer l = {0};
        ctx->isa = ISA_SCALAR;
        ctx->team = seed % 3 == 0 ? three_threads() : NULL;
        plan_layer(ctx, &r, &conv, &l);
        assert_done(ctx, run_elements(ctx, &l.node, l.plan.state, 0));
        const void *expected = ctx_copy(ctx, l.out.data, tensor_bytes(&l.out));
        tiled += check_tiles(ctx, &l, stand_ins[seed % COUNT_OF(stand_ins)], expected, seed);
        for (ctx->isa = 0; ctx->isa < ISA_COUNT; ctx->isa++)
            if (isa_is_available(ctx->isa))
                check_tiles(ctx, &l, tiles_of(ctx->isa), expected, seed);
        arena_rewind(ctx->arena, before);
    }
    assert_true(tiled > LAYERS * 9 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {REQUEST_TEST(every_shape_of_tile_gives_the_formula)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
