#include "ops/quant/wide.h"

#include <inttypes.h>
#include <math.h>

rescaler wide_rescaler_for(const op_arithmetic *arithmetic, double real)
{
    if (arithmetic->multiplier_bits > 0)
        return rescaler_for(arithmetic, ROUND_HALF_UP, real);
    op_arithmetic narrow = *arithmetic;
    narrow.multiplier_bits = 16;
    rescaler r = rescaler_for(&narrow, ROUND_HALF_UP, real);
    r.multiplier = r.multiplier > 0x7fff0000 ? 0x7fff0000 : r.multiplier;
    return r;
}

static int32_t round_real(const rescaler *r, int64_t x)
{
    double product =
        r->rounding == ROUND_FP64_HALF_AWAY ? (double)x * r->real : (float)x * (float)r->real;
    return saturate_real_i32(r->rounding == ROUND_FP32_HALF_EVEN     ? nearbyint(product)
                             : r->rounding == ROUND_FP32_TOWARD_ZERO ? trunc(product)
                                                                     : round(product));
}

static int32_t round_fixed(const rescaler *r, int64_t x)
{
    __int128 product = (__int128)x * r->multiplier;
    int right = 31 - r->shift;
    rounding_mode mode = r->rounding;
    if (mode < ROUND_HALF_UP) {
        mode = mode == ROUND_DOUBLE && right > 31 ? ROUND_HALF_AWAY : ROUND_HALF_UP;
        if (right > 31) {
            product = (product + (1 << 30)) >> 31;
            right -= 31;
        }
    }
    /* Bits dropped here leave a mark in the last one, which is all that a rounding asks of them. */
    for (; product > INT64_MAX / 4 || product < INT64_MIN / 4; right--)
        product = product >> 1 | (product & 1);
    return saturate_i32(right > 0 ? shift_right((int64_t)product, right, mode) : (int64_t)product);
}

int32_t rescale_wide(const rescaler *r, int64_t x, const char *label, op_trace *trace)
{
    if (x >= INT32_MIN && x <= INT32_MAX)
        return rescale(r, (int32_t)x, label, trace);
    int32_t result = r->rounding >= ROUND_FP32_HALF_EVEN ? round_real(r, x) : round_fixed(r, x);
    const char *name = trace ? ctx_printf(trace->ctx, "%s_rescaled", label) : NULL;
    if (name)
        trace_integer(trace, name, result,
                      "%" PRId64 " * ratio %.17g (multiplier %" PRId64 ", shift %d), rounded %s", x,
                      r->real, r->multiplier, r->shift, rounding_names[r->rounding]);
    return result;
}
