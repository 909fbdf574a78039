#include "ops/quant/rescale.h"

#include <float.h>
#include <math.h>

ratio_precision ratio_precision_for(const op_arithmetic *arithmetic, ratio_precision native)
{
    if (arithmetic->precision != RATIO_NATIVE)
        return arithmetic->precision;
    const ratio_precision usual = arithmetic_base(arithmetic)->precision;
    return usual != RATIO_NATIVE ? usual : native;
}

double scale_ratio(const op_arithmetic *arithmetic, ratio_precision native, float a, float b,
                   float c)
{
    switch (ratio_precision_for(arithmetic, native)) {
    case RATIO_FLOAT:
        return a * b / c;
    case RATIO_FLOAT_WEIGHTS_FIRST:
        return a * (b / c);
    case RATIO_FLOAT_INPUT_FIRST:
        return a / c * b;
    case RATIO_FLOAT_RECIPROCAL:
        return a * b * (1 / c);
    case RATIO_MIXED:
        return (double)(a * b) / c;
    default:
        return (double)a * b / c;
    }
}

static rounding_mode rounding_for(const op_arithmetic *arithmetic, rounding_mode native)
{
    if (arithmetic->rounding != ROUND_NATIVE)
        return arithmetic->rounding;
    const rounding_mode usual = arithmetic_base(arithmetic)->rounding;
    return native == ROUND_DOUBLE && usual != ROUND_NATIVE ? usual : native;
}

static rescaler narrowed(const op_arithmetic *arithmetic, rescaler r)
{
    if (arithmetic->multiplier_bits > 0) {
        int dropped = 32 - arithmetic->multiplier_bits;
        rounding_mode mode = arithmetic->cuts_multiplier ? ROUND_TOWARD_ZERO : ROUND_HALF_UP;
        r.multiplier = shift_right(r.multiplier, dropped, mode) * ((int64_t)1 << dropped);
    }
    return rescaler_shifted(r, 0);
}

rescaler rescaler_for(const op_arithmetic *arithmetic, rounding_mode native, double real)
{
    rescaler r = {.rounding = rounding_for(arithmetic, native),
                  .real = isnan(real) ? 0 : fmax(-FLT_MAX, fmin(real, FLT_MAX))};
    r.multiplier = (int64_t)round(frexp(r.real, &r.shift) * 0x1p31);
    if (r.multiplier == (int64_t)1 << 31) {
        r.multiplier /= 2;
        r.shift++;
    }
    return narrowed(arithmetic, r);
}

rescaler rescaler_from(const op_arithmetic *arithmetic, rounding_mode native, int32_t multiplier,
                       int shift)
{
    return narrowed(arithmetic, (rescaler){multiplier, shift, rounding_for(arithmetic, native),
                                           ldexp(multiplier, shift - 31)});
}

rescaler rescaler_shifted(rescaler r, int left)
{
    r.real = ldexp(r.real, left);
    r.shift += left;
    if (r.shift < -31) {
        r.multiplier = 0;
        r.shift = 0;
    }
    return r;
}

double rescaler_ratio(const rescaler *r)
{
    return r->rounding >= ROUND_FP32_HALF_EVEN ? r->real
                                               : ldexp((double)r->multiplier, r->shift - 31);
}

static const char *step_name(op_trace *trace, const char *label, const char *step)
{
    const char *name = ctx_printf(trace->ctx, "%s_%s", label, step);
    return name ? name : step;
}

static int32_t round_twice(const rescaler *r, int32_t x, const char *label, op_trace *trace)
{
    int left = r->shift > 0 ? r->shift : 0, right = left - r->shift;
    int32_t shifted = shift_left_saturating(x, left);
    bool mirrored = r->quirk == QUIRK_BY_MAGNITUDE && r->multiplier < 0;
    int32_t high = mirrored ? saturate_i32(-(int64_t)high_product(shifted, -r->multiplier))
                            : high_product(shifted, r->multiplier);
    trace_integer(trace, step_name(trace, label, "high_product"), high,
                  "%d * 2^%d * multiplier / 2^31, ties %s", x, left,
                  mirrored ? "downward" : "upward");
    rounding_mode last = r->quirk == QUIRK_BARE_SHIFT  ? ROUND_FLOOR
                         : r->rounding == ROUND_DOUBLE ? ROUND_HALF_AWAY
                                                       : ROUND_HALF_UP;
    int32_t result = (int32_t)shift_right(high, right, last);
    trace_integer(trace, step_name(trace, label, "rescaled"), result,
                  "%d / 2^%d = %.12g, rounded %s", high, right, ldexp(high, -right),
                  rounding_names[last]);
    return result;
}

static int32_t round_once(const rescaler *r, int32_t x, const char *label, op_trace *trace)
{
    int64_t product = x * r->multiplier;
    trace_integer(trace, step_name(trace, label, "product"), product, "%d * multiplier", x);
    /* Single-rounding TFLite caps the shift at 30; by then any x but 0 saturates the output. */
    int right = 31 - r->shift;
    int32_t result = right >= 0 ? saturate_i32(shift_right(product, right, r->rounding))
                                : shift_left_saturating(saturate_i32(product), -right);
    trace_integer(trace, step_name(trace, label, "rescaled"), result,
                  "product / 2^%d = %.12g, rounded %s", right, ldexp((double)product, -right),
                  rounding_names[r->rounding]);
    return result;
}

static int32_t round_real(const rescaler *r, int32_t x, const char *label, op_trace *trace)
{
    bool in_f64 = r->rounding == ROUND_FP64_HALF_AWAY;
    double product = in_f64 ? x * r->real : (float)x * (float)r->real;
    trace_f64(trace, step_name(trace, label, "product"), product, "%d * ratio, in %s", x,
              in_f64 ? "FP64" : "FP32");
    int32_t result = saturate_real_i32(r->rounding == ROUND_FP32_HALF_EVEN     ? nearbyint(product)
                                       : r->rounding == ROUND_FP32_TOWARD_ZERO ? trunc(product)
                                                                               : round(product));
    trace_integer(trace, step_name(trace, label, "rescaled"), result, "the product, rounded %s",
                  rounding_names[r->rounding]);
    return result;
}

int32_t rescale(const rescaler *r, int32_t x, const char *label, op_trace *trace)
{
    trace_constant_f64(trace, step_name(trace, label, "ratio"), r->real, "from the scales");
    if (r->rounding >= ROUND_FP32_HALF_EVEN)
        return round_real(r, x, label, trace);
    trace_constant(trace, step_name(trace, label, "multiplier"), r->multiplier,
                   "ratio = multiplier * 2^(shift - 31)");
    trace_constant(trace, step_name(trace, label, "shift"), r->shift, "negative is to the right");
    return r->rounding >= ROUND_HALF_UP ? round_once(r, x, label, trace)
                                        : round_twice(r, x, label, trace);
}
