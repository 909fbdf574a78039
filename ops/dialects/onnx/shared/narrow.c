#include "ops/dialects/onnx/shared/narrow.h"

#include <math.h>

#include "ops/families/elementwise.h"

static bool check_opset(op_ctx *ctx, const op_node *node, const tensor *t)
{
    const int first = dtype_table[t->dtype].onnx_opset;
    return node->opset >= first ||
           fail_datatype(ctx, t, "%s is %s, which opset %d lacks; give opset %d or later", t->name,
                         dtype_name(t->dtype), node->opset, first);
}

bool onnx_check_narrow(op_ctx *ctx, const op_node *node)
{
    for (size_t i = 0; i < node->input_count; i++)
        if (!check_opset(ctx, node, &node->in[i]))
            return false;
    return check_opset(ctx, node, &node->out[0]);
}

typedef struct {
    dtype from, to;
    bool saturates;
    power_rounding rounding;
} narrow_cast;

static uint8_t power_of_two_code(const narrow_cast *cast, const float_format *format, double value)
{
    const double least = minifloat_value(format, 0), largest = 1 / least;
    if (isnan(value) || (!cast->saturates && (value < least || value > largest)))
        return minifloat_code(format, NAN, false);
    value = fmin(fmax(value, least), largest);
    const double below = ldexp(1, ilogb(value));
    if (cast->rounding == POWER_DOWN)
        value = below;
    else if (cast->rounding == POWER_UP && value > below)
        value = 2 * below;
    return minifloat_code(format, value, true);
}

static uint8_t narrow_float_code(const narrow_cast *cast, double value)
{
    const float_format *format = &dtype_table[cast->to].format;
    return format_is_powers_of_two(format) ? power_of_two_code(cast, format, value)
                                           : minifloat_code(format, value, cast->saturates);
}

/* It rounds, as onnxruntime does. ONNX leaves a value out of range undefined, but its tests want 0.
 */
static uint64_t narrow_integer_bits(dtype to, double value)
{
    const double whole = round(value);
    return whole >= (double)dtype_min(to) && whole <= (double)dtype_max(to)
               ? (uint64_t)(int64_t)whole
               : 0;
}

/* Any other integer comes as the kernels of kernels/cast.h give it. */
static uint64_t integer_bits(dtype to, double value)
{
    if (dtype_in(to, ON_NARROW))
        return narrow_integer_bits(to, value);
    if (to == DT_U64 && value >= 0x1p64)
        return 0;
    const double whole = trunc(value);
    const double reach = dtype_in(to, ON_U32 | ON_I64 | ON_U64) ? 0x1p63 : 0x1p31;
    return (uint64_t)(int64_t)(fabs(whole) < reach ? whole : -reach);
}

static void cast_row(const row *r)
{
    const narrow_cast *cast = r->args;
    const dtype from = cast->from, to = cast->to;
    for (size_t i = 0; i < r->count; i++) {
        const double value = element_real(from, r->in[0], i);
        if (from == to)
            element_set_bits(to, r->out, i, element_bits(from, r->in[0], i));
        else if (to == DT_BOOL)
            element_set_bits(to, r->out, i, value != 0);
        else if (dtype_is_float(to) && dtype_in(to, ON_NARROW))
            element_set_bits(to, r->out, i, narrow_float_code(cast, value));
        else if (dtype_is_float(to))
            element_set_real(to, r->out, i, value);
        else if (dtype_is_float(from))
            element_set_bits(to, r->out, i, integer_bits(to, value));
        else
            element_set_bits(to, r->out, i, (uint64_t)element_integer(from, r->in[0], i));
    }
}

bool narrow_cast_plan(op_ctx *ctx, const op_node *node, op_plan *plan, bool saturates,
                      power_rounding rounding)
{
    const narrow_cast cast = {node->in[0].dtype, node->out[0].dtype, saturates, rounding};
    return elementwise_plan(ctx, node, plan, &(elementwise_spec){.row = cast_row, ARGS(cast)});
}
