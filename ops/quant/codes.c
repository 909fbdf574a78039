#include "ops/quant/codes.h"

#include "ops/quant/rescale.h"

int32_t code_centred(int32_t code, int32_t zero_point, const char *label, op_trace *trace)
{
    int32_t centred = saturate_i32((int64_t)code - zero_point);
    const char *zero_name = trace ? ctx_printf(trace->ctx, "%s_zero_point", label) : NULL;
    const char *name = zero_name ? ctx_printf(trace->ctx, "%s_centred", label) : NULL;
    if (name) {
        trace_constant(trace, zero_name, zero_point, "the code that stands for 0");
        trace_integer(trace, name, centred, "%d minus the zero point", code);
    }
    return centred;
}

code_range output_range(const op_node *node)
{
    const tensor *out = &node->out[0];
    return (code_range){.zero_point = tensor_zero_point(out),
                        .min = saturate_i32(dtype_min(out->dtype)),
                        .max = saturate_real_i32((double)dtype_max(out->dtype)),
                        .dtype = out->dtype,
                        .wraps = arithmetic_wraps(&node->arithmetic)};
}

int32_t code_from(const code_range *range, int32_t value, op_trace *trace)
{
    int64_t code = (int64_t)value + range->zero_point;
    trace_constant(trace, "output_zero_point", range->zero_point, "the code that stands for 0");
    trace_integer(trace, "unclamped", code, "%d plus the zero point", value);
    if (range->wraps) {
        uint64_t unused = 64 - 8 * dtype_size(range->dtype), high = (uint64_t)code << unused;
        code =
            dtype_in(range->dtype, ON_SIGNED) ? (int64_t)high >> unused : (int64_t)(high >> unused);
        trace_integer(trace, "output", code, "the low bits");
    } else {
        code = code < range->min ? range->min : code;
        code = code > range->max ? range->max : code;
        trace_integer(trace, "output", code, "clamped to [%d, %d]", range->min, range->max);
    }
    return (int32_t)code;
}
