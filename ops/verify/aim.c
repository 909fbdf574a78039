#include "ops/verify/aim.h"

#include <float.h>
#include <math.h>

#define DRAW_FROM(draft, list) ((list)[rng_next((draft)->rng) % COUNT_OF(list)])

dtype_set aim_usual_dtypes(const type_rule *rule, dtype_set wanted)
{
    return wanted ? wanted : rule->accepted & ON_ALL ? ON_ALL : ON_CONTAINERS | ON_COMPOUND;
}

dtype aim_dtype(const type_rule *rule, dtype_set wanted, uint64_t index)
{
    dtype_set open = rule->accepted & aim_usual_dtypes(rule, wanted);
    dtype_set codes = rule->quantized | rule->may_be_quantized;
    dtype_set favoured = open & (ON_F32 | (codes & (ON_I8 | ON_U8)));
    const dtype_set rounds[] = {favoured, open & ~favoured, favoured, favoured & (ON_I8 | ON_F32)};
    dtype turns[2 * DT_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(rounds); i++)
        for (dtype type = DT_BOOL; type < DT_COUNT; type++)
            if (dtype_in(type, rounds[i]))
                turns[count++] = type;
    return count > 0 ? turns[index % count] : DT_NONE;
}

void aim_shape(op_draft *draft, const case_constraints *constraints, bool is_quantized, shape *s)
{
    static const int64_t rows[] = {15, 17, 31, 33, 47, 67, 131, 259};
    enum { MODEST_COUNT = 800 };
    int64_t style = rng_between(draft->rng, 0, 5), length = DRAW_FROM(draft, rows);
    if (s->rank == 0 || draft->is_example)
        return;
    if (constraints->max_size > draft->max_size && rng_one_in(draft->rng, 3))
        length = rng_between(draft->rng, draft->max_size, constraints->max_size);
    if (style == 0) {
        int64_t size = rng_between(draft->rng, 2, s->rank > 4 ? 2 : s->rank > 2 ? 4 : 9);
        for (int axis = 0; axis < s->rank; axis++)
            s->dims[axis] = size < draft->max_size ? size : draft->max_size;
    } else if (style <= (is_quantized ? 2 : 1) &&
               (constraints->max_size == 0 || length <= constraints->max_size)) {
        s->dims[s->rank - 1] = length;
        for (int axis = 0; axis < s->rank - 1; axis++)
            if (shape_product(s, 0, axis + 1) * (size_t)length > MODEST_COUNT)
                s->dims[axis] = 1;
    }
}

void aim_quantization(op_draft *draft, scale_style style, tensor *t)
{
    static const double decimals[] = {0.01, 0.02, 0.025, 0.03, 0.04, 0.04, 0.05, 0.06, 0.08};
    bool is_wide = dtype_size(t->dtype) > 1;
    double scale = style == SCALES_POWERS_OF_TWO
                       ? ldexp(1, (int)rng_between(draft->rng, -7, -4) - (is_wide ? 8 : 0))
                   : style == SCALES_DECIMAL
                       ? DRAW_FROM(draft, decimals) / (is_wide ? 256 : 1)
                       : (double)rng_between(draft->rng, 80000, 999999) / (is_wide ? 1e9 : 1e7);
    int64_t low = dtype_min(t->dtype), zero_point = 0;
    if (!is_wide)
        zero_point = low + (rng_one_in(draft->rng, 8) && !draft->is_example
                                ? 255 * rng_between(draft->rng, 0, 1)
                                : rng_between(draft->rng, 64, 192));
    draft_quantize(draft, t, scale, zero_point);
}

static double subnormal(dtype type)
{
    return type == DT_F16 ? 3e-5 : type == DT_F64 ? 1e-310 : type == DT_BF16 ? 5e-39 : 1e-40;
}

static double special_real(op_draft *draft, dtype type)
{
    const double tiny = subnormal(type);
    const double reals[] = {0.0,  -0.0, NAN, INFINITY, -INFINITY, 1,     -1,   0.5,
                            -2.5, 6,    -3,  tiny,     -tiny,     1e-10, 1e30, -FLT_MAX};
    return DRAW_FROM(draft, reals);
}

/* Small, halfway between whole numbers, or halfway between the output's codes. */
static double delicate_real(op_draft *draft, double ordinary)
{
    const tensor *out = draft->out;
    if (out->quant.count == 1)
        return ((double)rng_between(draft->rng, -60, 60) + 0.5) * tensor_scale(out);
    if (rng_one_in(draft->rng, 2))
        return floor(ordinary) + 0.5;
    return ldexp(ordinary, (int)rng_between(draft->rng, -24, -4));
}

real_style aim_real_style(op_draft *draft)
{
    static const real_style styles[] = {REALS_ORDINARY, REALS_ORDINARY, REALS_DELICATE,
                                        REALS_DELICATE, REALS_DELICATE, REALS_SPECIAL,
                                        REALS_SPECIAL,  REALS_SUBNORMAL};
    return draft->is_example ? REALS_ORDINARY : DRAW_FROM(draft, styles);
}

static void aim_reals(op_draft *draft, real_style style, tensor *t)
{
    for (size_t i = 0, count = tensor_count(t); style != REALS_ORDINARY && i < count; i++) {
        double value = tensor_real(t, i);
        if (style == REALS_SUBNORMAL && !rng_one_in(draft->rng, 3))
            value *=
                (rng_one_in(draft->rng, 6) ? sqrt(subnormal(t->dtype)) : subnormal(t->dtype)) / 4;
        else if (style == REALS_SPECIAL && rng_one_in(draft->rng, 4))
            value = special_real(draft, t->dtype);
        else if (style == REALS_DELICATE && rng_one_in(draft->rng, 3))
            value = delicate_real(draft, value);
        element_set_real(t->dtype, t->data, i, value);
    }
}

static void aim_integers(op_draft *draft, tensor *t)
{
    uint64_t zero = tensor_is_quantized(t) ? (uint64_t)t->quant.zero_points[0] : 0;
    const uint64_t edges[] = {zero, zero + 1, zero - 1, (uint64_t)dtype_min(t->dtype),
                              dtype_max(t->dtype)};
    bool has_edges = rng_one_in(draft->rng, tensor_is_quantized(t) ? 2 : 4);
    /* Every code, so that a unary operator's whole table is checked. */
    bool is_ramp = t == draft->in && dtype_size(t->dtype) == 1 && tensor_count(t) > UINT8_MAX;
    for (size_t i = 0; is_ramp && !has_edges && i <= UINT8_MAX; i++)
        element_set_bits(t->dtype, t->data, i, i);
    for (size_t i = 0, count = tensor_count(t); has_edges && i < count; i++)
        if (rng_one_in(draft->rng, tensor_is_quantized(t) ? 8 : 4))
            element_set_bits(t->dtype, t->data, i, DRAW_FROM(draft, edges));
}

void aim_values(op_draft *draft, real_style style, tensor *t)
{
    if (!tensor_is_present(t) || t->data || tensor_is_container(t))
        return;
    if (t->dtype == DT_C64) {
        tensor parts = complex_parts(t);
        aim_values(draft, style, &parts);
        t->data = parts.data;
        return;
    }
    double reach = dtype_is_float(t->dtype) ? (draft->is_example ? 4 : 8)
                   : tensor_is_quantized(t) ? 32768
                   : draft->is_example      ? 9
                                            : 100;
    draft_values(draft, t, -reach, reach);
    if (t->data && dtype_is_float(t->dtype))
        aim_reals(draft, style, t);
    else if (t->data && dtype_is_integer(t->dtype) && !draft->is_example)
        aim_integers(draft, t);
}

/* +1 if too many codes saturate, -1 if all huddle near the zero point, else 0. */
static int scale_trend(const tensor *out, double most_saturated)
{
    double zero = tensor_zero_point(out), reach = 0, saturated = 0;
    double low = (double)dtype_min(out->dtype), high = (double)dtype_max(out->dtype);
    for (size_t i = 0, count = tensor_count(out); i < count; i++) {
        double code = tensor_real(out, i);
        reach = fmax(reach, fabs(code - zero));
        /* A code at a zero point that is itself an end of the range says nothing of the scale. */
        saturated += (code == low || code == high) && code != zero;
    }
    return saturated > most_saturated * (double)tensor_count(out)    ? 1
           : reach > 0 && saturated == 0 && reach < (high - low) / 8 ? -1
                                                                     : 0;
}

bool aim_output_scale(op_draft *draft, const op_entry *op, op_node *node)
{
    enum { MOST_STEPS = 6 };
    tensor *out = draft->out;
    double most_saturated = rng_one_in(draft->rng, 4) ? 0.6 : 0.15;
    int trend = scale_trend(node->out, most_saturated);
    for (int step = 0; step < MOST_STEPS && trend != 0; step++) {
        quantization before = out->quant;
        op_node rescaled;
        draft_quantize(draft, out, ldexp(before.scales[0], trend), before.zero_points[0]);
        if (!node_run(draft->ctx, op, &draft->call, &rescaled)) {
            out->quant = before;
            break;
        }
        *node = rescaled;
        trend = scale_trend(node->out, most_saturated) == trend ? trend : 0;
    }
    return ctx_check_memory(draft->ctx);
}
