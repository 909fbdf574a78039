#include <inttypes.h>
#include <math.h>

#include "ops/families/formula.h"
#include "ops/quant/rescale.h"

typedef struct {
    int_list multiplier, shift;
    real_list scale;
    int64_t axis, zero_point, min, max;
} attrs;

typedef struct {
    const rescaler *rescalers;
    size_t channels, channel_span;
    code_range range;
} rescale_args;

static int32_t formula(const void *args, const int32_t *codes, size_t position, op_trace *trace)
{
    const rescale_args *p = args;
    const rescaler *r =
        &p->rescalers[p->channels > 1 ? position / p->channel_span % p->channels : 0];
    return code_from(&p->range, rescale(r, codes[0], "accumulator", trace), trace);
}

static size_t channel_count(const attrs *a)
{
    return a->scale.count + a->multiplier.count;
}

static bool check_ratios(op_ctx *ctx, const attrs *a)
{
    if ((a->scale.count > 0) == (a->multiplier.count + a->shift.count > 0))
        return fail_attribute(ctx, "scale", "give either scale, or multiplier and shift");
    if (a->shift.count != a->multiplier.count)
        return fail_attribute(ctx, "shift",
                              "multiplier has %zu value%s, but shift has %zu; give as many of each",
                              a->multiplier.count, plural(a->multiplier.count), a->shift.count);
    for (size_t i = 0; i < a->scale.count; i++)
        if (!isfinite(a->scale.values[i]))
            return fail_attribute(ctx, "scale", "scale %zu is %g; give a finite number", i,
                                  a->scale.values[i]);
    return true;
}

static bool check_channels(op_ctx *ctx, const attrs *a, const tensor *in)
{
    const int rank = in->shape.rank;
    if (channel_count(a) == 1 || rank == RANK_UNKNOWN)
        return true;
    if (a->axis < -rank || a->axis >= rank)
        return fail_attribute(ctx, "axis",
                              "axis is %" PRId64 ", but %s has rank %d; give one of its axes, or "
                              "one ratio for all",
                              a->axis, in->name, rank);
    const int64_t size = in->shape.dims[(a->axis + rank) % rank];
    return size == SIZE_UNKNOWN || (size_t)size == channel_count(a) ||
           fail_shape(ctx, in,
                      "there are %zu ratios, but %s has %" PRId64 " channels on axis %" PRId64
                      "; give one for each, or 1 for all",
                      channel_count(a), in->name, size, a->axis);
}

static bool check_code(op_ctx *ctx, const char *name, int64_t code, dtype type)
{
    return (code >= dtype_min(type) && code <= (int64_t)dtype_max(type)) ||
           fail_attribute(ctx, name,
                          "%s is %" PRId64 ", which is no %s code; give %" PRId64 " to %" PRIu64
                          ", or another datatype in outputs",
                          name, code, dtype_name(type), dtype_min(type), dtype_max(type));
}

static code_range range_of(const op_node *node)
{
    const attrs *a = node->attrs;
    const dtype type = node->out[0].dtype;
    return (code_range){(int32_t)a->zero_point,
                        (int32_t)(node_has_attr(node, "min") ? a->min : dtype_min(type)),
                        (int32_t)(node_has_attr(node, "max") ? a->max : (int64_t)dtype_max(type)),
                        type, arithmetic_wraps(&node->arithmetic)};
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    tensor *out = &node->out[0];
    out->dtype = out->dtype != DT_NONE ? out->dtype : DT_I8;
    if (!check_ratios(ctx, a) || !check_channels(ctx, a, &node->in[0]) ||
        !check_code(ctx, "zero_point", a->zero_point, out->dtype) ||
        !check_code(ctx, "min", a->min, out->dtype) || !check_code(ctx, "max", a->max, out->dtype))
        return false;
    const code_range range = range_of(node);
    if (range.min > range.max)
        return fail_attribute(ctx, "min", "min is %d, but max is %d; swap them", range.min,
                              range.max);
    return infer_like_input(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    const shape *s = &node->in[0].shape;
    rescaler *rescalers = ctx_alloc(ctx, channel_count(a), sizeof *rescalers);
    if (!rescalers)
        return false;
    for (size_t i = 0; i < channel_count(a); i++)
        rescalers[i] =
            a->scale.count > 0
                ? rescaler_for(&node->arithmetic, ROUND_DOUBLE, a->scale.values[i])
                : rescaler_from(&node->arithmetic, ROUND_DOUBLE, (int32_t)a->multiplier.values[i],
                                (int)a->shift.values[i]);
    rescale_args args = {rescalers, channel_count(a), 1, range_of(node)};
    if (args.channels > 1)
        args.channel_span = shape_product(s, (int)(a->axis + s->rank) % s->rank + 1, s->rank);
    return elementwise_plan(ctx, node, plan, &(elementwise_spec){.formula = formula, ARGS(args)});
}

static void propose(op_draft *draft)
{
    const attrs *fixed = draft_attrs(draft);
    if (fixed && fixed->scale.count + fixed->multiplier.count == 0) {
        int64_t multiplier = draft->is_example || rng_one_in(draft->rng, 3)
                                 ? 3 << 29
                                 : rng_between(draft->rng, 1 << 30, INT32_MAX);
        int64_t shift = draft->is_example ? -5 : rng_between(draft->rng, -8, -4);
        draft_set_ints(draft, "multiplier", &multiplier, 1);
        draft_set_ints(draft, "shift", &shift, 1);
    }
    draft_values(draft, &draft->in[0], -5000, 5000);
}

#define WITHIN_INT32 .min = INT32_MIN, .max = INT32_MAX

const op_def opserve_rescale[] = {
    {
        .name = "Rescale",
        .summary =
            "Turns INT32 accumulators into codes: times a ratio, plus a zero point, clamped.",
        .notes = "The last step of a quantized convolution, to check by hand. The output is INT8 "
                 "unless outputs gives another datatype. The reference arithmetic rounds twice, "
                 "as TensorFlow Lite does; a custom one states any other rounding. An accumulator "
                 "that a left shift takes past INT32 saturates.",
        .verified = "opserve's own operator. Checked against exact fractions in each rounding.",
        .meaning = "rescale",
        .inputs = PORTS({"input"}),
        .outputs = PORTS({"output", TYPE_U}),
        .types = {[TYPE_T] = {.accepted = ON_I32},
                  [TYPE_U] = {.accepted = ON_I8 | ON_U8 | ON_I16 | ON_U16 | ON_I32}},
        .attrs = ATTRS(
            attrs,
            {ATTR(attrs, multiplier, ATTR_INTS), .optional = true, WITHIN_INT32,
             .doc = "The ratio is multiplier * 2^(shift - 31). One, or one for each channel."},
            {ATTR(attrs, shift, ATTR_INTS), .optional = true, .min = -31, .max = 31,
             .doc = "Negative is to the right, as in TensorFlow Lite and CMSIS-NN."},
            {ATTR(attrs, scale, ATTR_REALS), .optional = true,
             .doc = "The ratio in FP64, in place of multiplier and shift. One, or one for each "
                    "channel."},
            {ATTR(attrs, axis, ATTR_INT), .fallback = "-1",
             .doc = "The channels' axis; negative counts from the last."},
            {ATTR(attrs, zero_point, ATTR_INT), .fallback = "0", WITHIN_INT32,
             .doc = "Added after rounding.", .samples = "3|-20|100"},
            {ATTR(attrs, min, ATTR_INT), .optional = true, WITHIN_INT32,
             .doc = "The lowest code; the datatype's if left out."},
            {ATTR(attrs, max, ATTR_INT), .optional = true, WITHIN_INT32,
             .doc = "The highest code; the datatype's if left out."}),
        .rescales = true,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
