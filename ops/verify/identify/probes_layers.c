/* Values and scales for a layer's probes. The quantized ones have an input that stands for zeros,
 * so that each accumulator is exactly its channel's bias. */
#include <math.h>
#include <strings.h>

#include "ops/verify/identify/probes.h"
#include "ops/verify/loops.h"

/* A tensor's scales lie in its quantization or, in ONNX, in the input that is named after it. */
typedef struct {
    tensor *holder;
    bool is_input;
} scale_place;

typedef struct {
    tensor *weights, *bias;
    scale_place weight_scales;
    float input_scale, output_scale;
    size_t channels, scale_count;
    double *scales; /* the new ones of the weights */
    code_range range;
} layer_parts;

static scale_place find_scales(const op_run *run, tensor *t, const char *name)
{
    phrase wanted = {0};
    phrase_add(&wanted, "%s_scale", name);
    for (size_t i = 0; !tensor_is_quantized(t) && i < run->call.input_count; i++)
        if (tensor_is_present(&run->node.in[i]) &&
            strcasecmp(run->node.in[i].name, wanted.text) == 0)
            return (scale_place){&run->call.inputs[i], true};
    return (scale_place){tensor_is_quantized(t) ? t : NULL};
}

static float first_scale(scale_place place)
{
    return place.is_input ? (float)tensor_real(place.holder, 0) : tensor_scale(place.holder);
}

static void fill_with_code(tensor *t, int32_t code)
{
    for (size_t i = 0, count = tensor_count(t); i < count; i++)
        element_set_bits(t->dtype, t->data, i, (uint64_t)code);
}

static bool take_apart(op_ctx *ctx, op_run *run, layer_parts *parts)
{
    const contraction *c = contraction_of(run);
    const integer_recipe *recipe =
        c ? &((const contraction_plan *)run->plan.state)->integers : NULL;
    if (!c || !c->has_bias || c->bias_broadcasts || !recipe->rescalers)
        return false;
    tensor *in = run->call.inputs;
    const scale_place input =
        find_scales(run, &in[c->input.port], run->node.in[c->input.port].name);
    const scale_place weights =
        find_scales(run, &in[c->weights.port], run->node.in[c->weights.port].name);
    const scale_place output = find_scales(run, run->node.out, run->node.out->name);
    if (!input.holder || !weights.holder || !output.holder)
        return false;
    *parts =
        (layer_parts){&in[c->weights.port],
                      &in[c->bias_port],
                      weights,
                      first_scale(input),
                      first_scale(output),
                      c->groups * c->columns,
                      weights.is_input ? tensor_count(weights.holder) : weights.holder->quant.count,
                      .range = recipe->range};
    fill_with_code(&in[c->input.port], recipe->input_zero_point);
    parts->scales = ctx_alloc(ctx, parts->scale_count, sizeof *parts->scales);
    return parts->scales != NULL;
}

static bool store_scales(op_ctx *ctx, const layer_parts *parts)
{
    tensor *holder = parts->weight_scales.holder;
    if (parts->weight_scales.is_input) {
        for (size_t i = 0; i < parts->scale_count; i++)
            element_set_real(holder->dtype, holder->data, i, parts->scales[i]);
        return true;
    }
    /* TensorFlow Lite refuses a bias whose scale is not the product of the other two. */
    double *products = ctx_alloc(ctx, parts->scale_count, sizeof *products);
    const int64_t *zeros = ctx_zeroed(ctx, parts->scale_count, sizeof *zeros);
    for (size_t i = 0; products && i < parts->scale_count; i++)
        products[i] = parts->input_scale * (float)parts->scales[i];
    holder->quant.scales = parts->scales;
    parts->bias->quant =
        (quantization){parts->scale_count, holder->quant.per_channel, 0, products, zeros};
    return products && zeros;
}

static void set_bias(const layer_parts *parts, size_t channel, int64_t sum)
{
    element_set_bits(parts->bias->dtype, parts->bias->data, channel, (uint64_t)sum);
}

/* A centred code well within the range and away from zero. */
static int64_t draw_centred_code(rng *r, const code_range *range)
{
    const int64_t above = range->max - range->zero_point, below = range->zero_point - range->min;
    const bool is_positive = rng_between(r, 1, above + below) <= above;
    const int64_t room = is_positive ? above : below;
    const int64_t size = rng_between(r, room / 4, room * 3 / 4);
    return is_positive ? size : -size;
}

/* Where some rounding steps from one code to the next: at the code, halfway, or, for the double
 * roundings, half a unit of the high product to either side of that. */
static double draw_edge(rng *r, int64_t code, int64_t sum)
{
    int shift;
    frexp(((double)code + 0.5) / (double)sum, &shift);
    const double half_unit = ldexp(0.5, shift < 0 ? shift : 0);
    const double offsets[] = {0, 0.5, 0.5 - half_unit, 0.5 + half_unit};
    return (double)code + offsets[rng_between(r, 0, COUNT_OF(offsets) - 1)];
}

static ratio_precision draw_precision(rng *r)
{
    /* The FP32 ratios have too few bits to tell the widest multipliers apart. */
    if (rng_one_in(r, 4))
        return (ratio_precision)rng_between(r, RATIO_FLOAT, RATIO_COUNT - 1);
    return rng_one_in(r, 2) ? RATIO_DOUBLE : RATIO_MIXED;
}

/* An FP32 scale brings a sum within about 2^-25 of an edge. The best of so many sums lies within
 * 2^-33, where even the multiplier's last bit decides the code. The sums fit in 16 bits. */
static int64_t find_edge(rng *r, const layer_parts *parts, double *scale)
{
    enum { TRIES = 256, LEAST_SUM = 1 << 13, MOST_SUM = (1 << 15) - 1 - TRIES };
    const int64_t code = draw_centred_code(r, &parts->range), sign = code < 0 ? -1 : 1;
    const int64_t first = sign * rng_between(r, LEAST_SUM, MOST_SUM);
    const double edge = draw_edge(r, code, first);
    const op_arithmetic aimed = {.precision = draw_precision(r)};
    int64_t best = first;
    double least = INFINITY;
    *scale = 1;
    for (int64_t sum = first; sum != first + sign * TRIES; sum += sign) {
        const float tried = (float)(edge / (double)sum * parts->output_scale / parts->input_scale);
        const double ratio =
            scale_ratio(&aimed, RATIO_DOUBLE, parts->input_scale, tried, parts->output_scale);
        const double distance = fabs(ratio * (double)sum - edge);
        if (distance < least) {
            least = distance;
            best = sum;
            *scale = tried;
        }
    }
    return best;
}

bool aim_at_edges(op_ctx *ctx, rng *r, op_run *layer)
{
    layer_parts parts;
    if (!take_apart(ctx, layer, &parts))
        return false;
    int64_t sum = 0;
    for (size_t channel = 0; channel < parts.channels; channel++) {
        if (channel < parts.scale_count)
            sum = find_edge(r, &parts, &parts.scales[channel]);
        set_bias(&parts, channel, sum);
    }
    return store_scales(ctx, &parts);
}

/* A scale whose ratio lies where a narrow multiplier steps to its next value, so that the ratio's
 * last bits choose between the two. The sum is one that those two take to different codes. */
static int64_t find_multiplier_step(rng *r, const layer_parts *parts, const op_arithmetic *known,
                                    double *scale)
{
    enum { LEAST_SUM = 1 << 13, MOST_SUM = (1 << 15) - 1 };
    const int64_t code = draw_centred_code(r, &parts->range), sign = code < 0 ? -1 : 1;
    int shift;
    const double fraction = frexp(fabs((double)code) / (double)MOST_SUM, &shift);
    const int bits = known->multiplier_bits - 1;
    const double whole = floor(ldexp(fraction * rng_real(r, 1, 1.1), bits));
    const double step = ldexp(whole + (known->cuts_multiplier ? 0 : 0.5), shift - bits);
    *scale = (float)(step * parts->output_scale / parts->input_scale);
    const rescaler below = rescaler_for(known, ROUND_DOUBLE, step * (1 - 0x1p-28)),
                   above = rescaler_for(known, ROUND_DOUBLE, step * (1 + 0x1p-28));
    int32_t sum = (int32_t)sign * MOST_SUM;
    while (sign * sum > LEAST_SUM &&
           rescale(&below, sum, "", NULL) == rescale(&above, sum, "", NULL))
        sum -= (int32_t)sign;
    return sum;
}

bool aim_at_multiplier_steps(op_ctx *ctx, rng *r, const op_arithmetic *known, op_run *layer)
{
    layer_parts parts;
    if (!take_apart(ctx, layer, &parts))
        return false;
    int64_t sum = 0;
    for (size_t channel = 0; channel < parts.channels; channel++) {
        if (channel < parts.scale_count)
            sum = find_multiplier_step(r, &parts, known, &parts.scales[channel]);
        set_bias(&parts, channel, sum);
    }
    return store_scales(ctx, &parts);
}

bool aim_at_large_sums(op_ctx *ctx, rng *r, int bits, op_run *layer)
{
    layer_parts parts;
    if (!take_apart(ctx, layer, &parts))
        return false;
    const int64_t code = draw_centred_code(r, &parts.range), reach = (int64_t)1 << bits;
    const double ratio = fabs((double)code) / (double)(2 * reach);
    for (size_t i = 0; i < parts.scale_count; i++)
        parts.scales[i] = (float)(ratio * parts.output_scale / parts.input_scale);
    for (size_t channel = 0; channel < parts.channels; channel++)
        set_bias(&parts, channel, (code < 0 ? -1 : 1) * rng_between(r, reach, 2 * reach - 1));
    return store_scales(ctx, &parts);
}

/* Of either sign and near 1, so that no narrow format overflows or runs out of exponent. */
static void fill_with_reals(rng *r, tensor *t)
{
    for (size_t i = 0, count = tensor_count(t); i < count; i++) {
        const double size = rng_real(r, 0.25, 1);
        element_set_real(t->dtype, t->data, i, rng_one_in(r, 2) ? size : -size);
    }
}

bool aim_at_float_sums(rng *r, bool has_one_term, op_run *layer)
{
    enum { FEWEST_TERMS = 6 };
    const contraction *c = contraction_of(layer);
    if (!c || ((const contraction_plan *)layer->plan.state)->taps * c->depth < FEWEST_TERMS)
        return false;
    tensor *in = layer->call.inputs, *input = &in[c->input.port];
    fill_with_reals(r, input);
    fill_with_reals(r, &in[c->weights.port]);
    if (c->has_bias)
        fill_with_code(&in[c->bias_port], 0);
    const size_t count = tensor_count(input), kept = count > 0 ? rng_next(r) % count : 0;
    /* TF32 has the bits of FP16, but keeps a value that is this small. */
    const double factor = rng_one_in(r, 4) ? 0x1p-30 : 1;
    for (size_t i = 0; has_one_term && i < count; i++)
        element_set_real(input->dtype, input->data, i,
                         i == kept ? factor * tensor_real(input, i) : 0);
    return true;
}
