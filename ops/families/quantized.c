#include "ops/families/quantized.h"

#include <math.h>
#include <stdlib.h>

/* Enough for a zero point to be added without passing INT16. */
enum { SAFE_FROM_WRAPPING = 32000 };

static const char *const labels[] = {"input1", "input2"};

static bool has_blocks(vector_blocks blocks)
{
    return in_vector_block(blocks, 0);
}

static int32_t wrapped(int32_t value, const code_range *range, op_trace *trace)
{
    int32_t result = (int16_t)((int64_t)value + range->zero_point) - range->zero_point;
    if (result != value)
        trace_integer(trace, "wrapped", result, "the vector loop keeps 16 bits of the code");
    return result;
}

static bool rounds_to_nearest(const rescaler *r)
{
    return r->rounding != ROUND_FLOOR && r->rounding != ROUND_TOWARD_ZERO &&
           r->rounding != ROUND_FP32_TOWARD_ZERO;
}

/* How far rounding twice moves the point at which the result steps. */
static double tie_shift(const rescaler *r)
{
    bool twice = r->rounding == ROUND_DOUBLE || r->rounding == ROUND_DOUBLE_UP;
    return twice && r->shift < 0 ? ldexp(1, r->shift - 1) : 0;
}

/* A bound on the relative error of a rescaler that multiplies floats. */
static double float_error(const rescaler *r)
{
    return r->rounding >= ROUND_FP32_HALF_EVEN ? 3 * 0x1p-24 : 0;
}

static double largest_code(const tensor *t)
{
    return fmax(-(double)dtype_min(t->dtype), (double)dtype_max(t->dtype));
}

static double largest_centred(const tensor *t)
{
    return largest_code(t) + abs(tensor_zero_point(t));
}

code_sum code_sum_for(const op_arithmetic *arithmetic, int left_shift, double first_scale,
                      double second_scale, double output_scale)
{
    double common = 2 * fmax(first_scale, second_scale);
    return (code_sum){
        .left_shift = left_shift,
        .inputs = {rescaler_for(arithmetic, ROUND_DOUBLE, first_scale / common),
                   rescaler_for(arithmetic, ROUND_DOUBLE, second_scale / common)},
        .output = rescaler_for(arithmetic, ROUND_DOUBLE, common / ldexp(output_scale, left_shift)),
    };
}

typedef struct {
    code_sum sum;
    int32_t zero_points[2];
    bool skips_rescaling;
} sum_args;

static int32_t sum_formula(const void *args, const int32_t *codes, size_t position, op_trace *trace)
{
    const sum_args *p = args;
    const code_sum *s = &p->sum;
    const bool in_block = in_vector_block(s->blocks, position);
    int32_t terms[2];
    for (size_t i = 0; i < 2; i++) {
        terms[i] = code_centred(codes[i], p->zero_points[i], labels[i], trace);
        if (p->skips_rescaling)
            continue;
        terms[i] = shift_left_saturating(terms[i], s->left_shift);
        if (s->left_shift > 0)
            trace_integer(trace, i == 0 ? "input1_shifted" : "input2_shifted", terms[i],
                          "times 2^%d, for precision", s->left_shift);
        terms[i] =
            rescale(in_block ? &s->block_inputs[i] : &s->inputs[i], terms[i], labels[i], trace);
    }
    const char *label = s->subtracts ? "difference" : "sum";
    int32_t total = saturate_i32(terms[0] + (s->subtracts ? -(int64_t)terms[1] : terms[1]));
    trace_integer(trace, label, total, "%d %c %d", terms[0], s->subtracts ? '-' : '+', terms[1]);
    if (s->squares) {
        label = "square";
        total = saturate_i32((int64_t)total * total);
        trace_integer(trace, label, total, "the difference times itself");
    }
    if (!p->skips_rescaling)
        total = rescale(&s->output, total, label, trace);
    return code_from(&s->range, in_block ? wrapped(total, &s->range, trace) : total, trace);
}

bool code_sum_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const code_sum *sum)
{
    sum_args args = {*sum,
                     {tensor_zero_point(&node->in[0]), tensor_zero_point(&node->in[1])},
                     (node->arithmetic.faults & FAULT_MISSING_RESCALE) && !sum->subtracts};
    elementwise_spec spec = {
        .formula = sum_formula, .position_matters = has_blocks(sum->blocks), ARGS(args)};

    const double unit = rescaler_ratio(&sum->output);
    code_estimate estimate = {0};
    for (size_t i = 0; i < 2; i++) {
        double factor = ldexp(rescaler_ratio(&sum->inputs[i]) * unit, sum->left_shift);
        estimate.factors[i] = i == 1 && sum->subtracts ? -factor : factor;
        estimate.offset -= estimate.factors[i] * args.zero_points[i];
        estimate.reach += fabs(factor) * largest_centred(&node->in[i]);
    }
    /* Rescaling an input errs by less than 1.5 units in any mode. */
    estimate.margin =
        3 * unit + tie_shift(&sum->output) + 2 * float_error(&sum->output) * estimate.reach;
    if (sum->squares || args.skips_rescaling || !rounds_to_nearest(&sum->output) ||
        (spec.position_matters && estimate.reach > SAFE_FROM_WRAPPING))
        return formula_plan(ctx, node, plan, &spec);
    return estimated_plan(ctx, node, plan, &spec, KERNEL(ctx->isa, estimate_sum), &estimate,
                          &sum->range);
}

typedef struct {
    int32_t zero_points[2];
    rescaler output;
    code_range range;
    code_wrapping wrapping;
} product_args;

static int32_t product_formula(const void *args, const int32_t *codes, size_t position,
                               op_trace *trace)
{
    const product_args *p = args;
    int32_t a = code_centred(codes[0], p->zero_points[0], labels[0], trace);
    int32_t b = code_centred(codes[1], p->zero_points[1], labels[1], trace);
    int32_t product = saturate_i32((int64_t)a * b);
    trace_integer(trace, "product", product, "%d * %d", a, b);
    int32_t y = rescale(&p->output, product, "output", trace);
    if (in_vector_block(p->wrapping.blocks, position)) {
        int32_t narrow = y < INT16_MIN ? INT16_MIN : y > INT16_MAX ? INT16_MAX : y;
        y = wrapped(p->wrapping.saturates_first ? narrow : y, &p->range, trace);
    }
    return code_from(&p->range, y, trace);
}

bool code_product_plan(op_ctx *ctx, const op_node *node, op_plan *plan, rescaler output,
                       code_range range, code_wrapping wrapping)
{
    const tensor *a = &node->in[0], *b = &node->in[1];
    const double ratio = rescaler_ratio(&output);
    product_args args = {{tensor_zero_point(a), tensor_zero_point(b)}, output, range, wrapping};
    bool may_wrap = has_blocks(wrapping.blocks) &&
                    ratio * largest_centred(a) * largest_centred(b) > SAFE_FROM_WRAPPING;
    elementwise_spec spec = {.formula = product_formula, .position_matters = may_wrap, ARGS(args)};
    if (may_wrap || !rounds_to_nearest(&output))
        return formula_plan(ctx, node, plan, &spec);

    /* One term cannot cancel, so errors matter only within the output's range. */
    const double reach = largest_centred(&node->out[0]);
    code_estimate estimate = {
        .factors = {ratio},
        .centres = {args.zero_points[0], args.zero_points[1]},
        .offset = output.rounding == ROUND_DOUBLE_UP ? tie_shift(&output) : 0,
        .outward = output.rounding == ROUND_DOUBLE ? tie_shift(&output) : 0,
        .margin = float_error(&output) * reach,
        .reach = reach,
    };
    return estimated_plan(ctx, node, plan, &spec, KERNEL(ctx->isa, estimate_product), &estimate,
                          &range);
}

typedef struct {
    code_rescale spec;
    int32_t zero_point;
} rescale_args;

static int32_t rescale_formula(const void *args, const int32_t *codes, size_t position,
                               op_trace *trace)
{
    const rescale_args *p = args;
    const code_rescale *s = &p->spec;
    int32_t x = code_centred(codes[0], p->zero_point, "input", trace);
    if (s->takes_magnitude) {
        x = saturate_i32(llabs(x));
        trace_integer(trace, "magnitude", x, "without its sign");
    }
    const rescaler *r = in_vector_block(s->blocks, position) ? &s->block_output : &s->output;
    return code_from(&s->range, rescale(r, x, "output", trace), trace);
}

bool code_rescale_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const code_rescale *spec)
{
    rescale_args args = {*spec, tensor_zero_point(&node->in[0])};
    bool position_matters = has_blocks(spec->blocks);
    if (position_matters && spec->blocks.run % spec->blocks.size == 0) {
        args.spec.output = spec->block_output;
        position_matters = false;
    }
    return formula_plan(ctx, node, plan,
                        &(elementwise_spec){.formula = rescale_formula,
                                            .position_matters = position_matters,
                                            ARGS(args)});
}
