/* Multipliers, shifts and tables are read off traces, so they are the ones that gave the outputs.
 */
#include "ops/verify/kernel_parameters.h"

#include <string.h>

#include "ops/dialects/tflite/shared/tflite.h"

static bool ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

static kernel_parameter *find(kernel_parameters *found, const char *name)
{
    for (size_t i = 0; i < found->count; i++)
        if (strcmp(found->items[i].name, name) == 0)
            return &found->items[i];
    return NULL;
}

/* Gives the values to fill; NULL if it is there already, or memory ran out. */
static int32_t *add(op_ctx *ctx, kernel_parameters *found, const char *name, size_t count)
{
    if (find(found, name) || found->count == MOST_KERNEL_PARAMETERS)
        return NULL;
    int32_t *values = ctx_zeroed(ctx, count, sizeof *values);
    found->items[found->count++] = (kernel_parameter){name, count, values};
    return values;
}

static void add_one(op_ctx *ctx, kernel_parameters *found, const char *name, int64_t value)
{
    int32_t *values = add(ctx, found, name, 1);
    if (values)
        *values = saturate_i32(value);
}

static bool has_meaning(const op_node *node, const char *meaning)
{
    return node->def->meaning && strcmp(node->def->meaning, meaning) == 0;
}

/* Other operators' tables are the outputs themselves, and no kernel's parameter. */
static bool is_parameter(const op_node *node, const trace_step *step)
{
    return step->is_constant && dtype_is_integer(step->value.dtype) &&
           (ends_with(step->name, "_multiplier") || ends_with(step->name, "_shift") ||
            (step->value.shape.rank > 0 && has_meaning(node, "softmax")));
}

static void add_traced(op_ctx *ctx, const op_node *node, const op_plan *plan,
                       kernel_parameters *found)
{
    op_trace trace = {ctx};
    plan->trace(node, plan->state, 0, &trace);
    for (const trace_step *step = trace.first; step; step = step->next) {
        const size_t count = tensor_count(&step->value);
        int32_t *values = is_parameter(node, step) ? add(ctx, found, step->name, count) : NULL;
        for (size_t i = 0; values && i < count; i++)
            values[i] = saturate_i32(tensor_integer(&step->value, i));
    }
}

/* A leaky activation has one multiplier for each sign, so both ends of the range are traced. */
static bool add_traced_at_end(op_ctx *ctx, const op_node *node, const op_plan *plan, uint64_t code,
                              kernel_parameters *found)
{
    op_node changed = *node;
    changed.in = ctx_copy(ctx, node->in, node->input_count * sizeof(tensor));
    if (!changed.in || !tensor_allocate(ctx, changed.in))
        return false;
    for (size_t i = 0; i < tensor_count(changed.in); i++)
        element_set_bits(changed.in->dtype, changed.in->data, i, code);
    add_traced(ctx, &changed, plan, found);
    return true;
}

static bool has_channels(const op_node *node)
{
    for (const port_def *port = node->def->inputs; port && port->name; port++)
        if (strcmp(port->name, "filter") == 0)
            return true;
    return false;
}

/* Element c of a layer's output is of channel c. */
static bool spread_over_channels(op_ctx *ctx, const op_node *node, const op_plan *plan,
                                 kernel_parameters *found)
{
    const size_t channels = (size_t)size_from_end(&node->out->shape, 0);
    for (kernel_parameter *p = found->items; p < found->items + found->count; p++)
        if (!(p->values = ctx_zeroed(ctx, p->count = channels, sizeof *p->values)))
            return false;
    for (size_t channel = 0; channel < channels; channel++) {
        const arena_mark before = ctx->arena->top;
        op_trace trace = {ctx};
        plan->trace(node, plan->state, channel, &trace);
        for (const trace_step *step = trace.first; step; step = step->next) {
            kernel_parameter *p = step->is_constant ? find(found, step->name) : NULL;
            if (p)
                p->values[channel] = saturate_i32(tensor_integer(&step->value, 0));
        }
        arena_rewind(ctx->arena, before);
    }
    return true;
}

static bool add_rescalers(op_ctx *ctx, const op_node *node, kernel_parameters *found)
{
    op_plan plan;
    if (!node_prepare(ctx, node, &plan))
        return false;
    if (!plan.trace || tensor_count(node->out) == 0)
        return true;
    add_traced(ctx, node, &plan, found);
    if (has_channels(node))
        return found->count == 0 || spread_over_channels(ctx, node, &plan, found);
    const tensor *in = node->in;
    return node->input_count == 0 || !tensor_is_quantized(in) ||
           (add_traced_at_end(ctx, node, &plan, (uint64_t)dtype_min(in->dtype), found) &&
            add_traced_at_end(ctx, node, &plan, dtype_max(in->dtype), found));
}

/* What the kernels fix, and so no trace shows as a constant. */
static void add_fixed_shifts(op_ctx *ctx, const op_node *node, kernel_parameters *found)
{
    enum { BYTE_HEADROOM = 20, WORD_HEADROOM = 15, DIFFERENCE_BITS = 5 };
    const kernel_parameter *shift = find(found, "difference_shift");
    const bool has_bytes = node->input_count > 0 && dtype_size(node->in->dtype) == 1;
    if ((has_meaning(node, "add") || has_meaning(node, "sub")) && find(found, "sum_multiplier"))
        add_one(ctx, found, "left_shift", has_bytes ? BYTE_HEADROOM : WORD_HEADROOM);
    if (has_meaning(node, "softmax") && has_bytes && shift && shift->values &&
        *shift->values >= 0) {
        const int64_t widest = (int64_t)((1 << DIFFERENCE_BITS) - 1) << (31 - DIFFERENCE_BITS);
        add_one(ctx, found, "diff_min", -(widest >> *shift->values));
    }
}

/* An enum gives its number. */
static int64_t integer_attribute(const op_node *node, const char *name, int64_t fallback)
{
    const attr_def *def = attr_find(node->def->attrs, name);
    if (!def)
        return fallback;
    return def->type == ATTR_ENUM ? *(const int *)((const char *)node->attrs + def->offset)
                                  : attr_load(def, node->attrs).integer;
}

static const tensor *input_named(const op_node *node, const char *name)
{
    for (size_t i = 0; i < node->input_count; i++)
        if (strcmp(port_at(node->def->inputs, i)->name, name) == 0)
            return &node->in[i];
    return NULL;
}

/* For windows over the height and width of an NHWC tensor. A transposed convolution pads as the
 * convolution that it undoes. */
static void add_padding(op_ctx *ctx, const op_node *node, kernel_parameters *found)
{
    static const struct {
        const char *stride, *dilation, *size, *before, *after;
    } axes[] = {
        {"stride_h", "dilation_h_factor", "filter_height", "pad_top", "pad_bottom"},
        {"stride_w", "dilation_w_factor", "filter_width", "pad_left", "pad_right"},
    };
    const tensor *in = input_named(node, "input"), *filter = input_named(node, "filter");
    if (!attr_find(node->def->attrs, "stride_h") || !in || in->shape.rank != 4)
        return;
    const bool is_transposed = has_meaning(node, "conv_transpose");
    const bool is_same = integer_attribute(node, "padding", 0) == 0;
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        const int64_t wide = (is_transposed ? node->out : in)->shape.dims[1 + i];
        const int64_t stride = integer_attribute(node, axes[i].stride, 1);
        const int64_t taps =
            filter ? filter->shape.dims[1 + i] : integer_attribute(node, axes[i].size, 1);
        const int64_t extent = (taps - 1) * integer_attribute(node, axes[i].dilation, 1) + 1;
        const int64_t missing = (wide - 1) / stride * stride + extent - wide;
        const int64_t total = is_same && missing > 0 ? missing : 0;
        add_one(ctx, found, axes[i].before, total / 2);
        add_one(ctx, found, axes[i].after, total - total / 2);
    }
}

static bool add_activation_bounds(op_ctx *ctx, const op_node *node, kernel_parameters *found)
{
    const int activation = (int)integer_attribute(node, "fused_activation_function", FUSED_NONE);
    code_range range;
    if (!tensor_is_quantized(node->out) || node->out->quant.count > 1 ||
        !attr_find(node->def->attrs, "fused_activation_function"))
        return true;
    if (!fused_code_range(ctx, node, activation, &range))
        return false;
    add_one(ctx, found, "activation_min", range.min);
    add_one(ctx, found, "activation_max", range.max);
    return true;
}

static bool has_dialect(const op_node *node, const char *prefix)
{
    return strncmp(node->name, prefix, strlen(prefix)) == 0;
}

bool find_kernel_parameters(op_ctx *ctx, const op_node *node, kernel_parameters *found)
{
    found->count = 0;
    if (!has_dialect(node, "tflite.") && !has_dialect(node, "circle."))
        return true;
    if (!add_rescalers(ctx, node, found) || !add_activation_bounds(ctx, node, found))
        return false;
    add_fixed_shifts(ctx, node, found);
    add_padding(ctx, node, found);
    return ctx_check_memory(ctx);
}
