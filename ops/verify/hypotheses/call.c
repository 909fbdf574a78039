/* Hypotheses that change the attributes or the tensors of the call. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ops/verify/hypothesis.h"

enum { SLOPE_SAMPLES = 4096 };

static const char *port_name(const trial *t, size_t input)
{
    return port_at(t->run->node.def->inputs, input)->name;
}

static bool ends_with(const char *text, const char *end)
{
    size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && strcmp(text + length - end_length, end) == 0;
}

static bool set_to_zeros(trial *t, tensor *in)
{
    in->data = ctx_zeroed(t->ctx, 1, tensor_bytes(in));
    return in->data != NULL;
}

/* The input becomes [before, slopes, after], so that any dialect can align the two. */
bool try_wrong_axis(trial *t)
{
    if (!trial_means(t, "prelu"))
        return false;
    tensor *x = &t->call.inputs[0], *slopes = &t->call.inputs[1];
    int axis = (int)t->choice;
    int64_t length = (int64_t)tensor_count(slopes);
    if (axis >= x->shape.rank || length < 2 || x->shape.dims[axis] != length ||
        tensor_count(x) != t->first->elements)
        return false;
    x->shape = (shape){3,
                       {(int64_t)shape_product(&x->shape, 0, axis), length,
                        (int64_t)shape_product(&x->shape, axis + 1, x->shape.rank)}};
    op_node node;
    slopes->shape = (shape){2, {length, 1}};
    slopes->quant.axis = 0;
    if (!node_infer(t->ctx, t->run->op, &t->call, &node))
        slopes->shape.rank = 1;
    return trial_says(t,
                      "Your slopes run along axis %d, and this operator's do not. Check whether "
                      "your kernel assumes another layout.",
                      axis);
}

static bool use_slope(trial *t, const attr_def *def, double slope)
{
    t->attribute = (attr_value){def->name, VALUE_REAL, .real = slope};
    call_set(&t->call, t->attribute);
    return trial_says(t, "Your slope is %.7g, not %.7g. Take it from the attribute %s.", slope,
                      attr_load(def, t->run->node.attrs).real, def->name);
}

static bool use_activation(trial *t, const attr_def *def, size_t number)
{
    for (size_t i = 0; i <= number; i++)
        if (!def->names[i])
            return false;
    t->attribute = (attr_value){def->name, VALUE_TEXT, .text = def->names[number]};
    call_set(&t->call, t->attribute);
    return *def->names[number];
}

bool try_attribute_value(trial *t)
{
    const op_node *node = &t->run->node;
    if (t->choice < LISTED_SLOPES) {
        const attr_def *def = attr_with_role(node->def, ROLE_SLOPE);
        if (!def)
            return false;
        const double slopes[LISTED_SLOPES] = {0,   0.01, 0.1,
                                              0.2, 0.3,  -attr_load(def, node->attrs).real};
        return use_slope(t, def, slopes[t->choice]);
    }
    const attr_def *def = attr_with_role(node->def, ROLE_ACTIVATION);
    return def && use_activation(t, def, t->choice - LISTED_SLOPES + 1) &&
           trial_says(t, "Your fused activation is %s, not %s. Take it from the attribute %s.",
                      t->attribute.text, attr_load(def, node->attrs).text, def->name);
}

/* The line through zero that best fits the user's outputs at negative inputs. */
static double measure_slope(const trial *t)
{
    const tensor *x = &t->run->node.in[0];
    tensor y = *t->first->reference;
    y.data = t->first->given->data;
    double products = 0, squares = 0;
    for (size_t i = 0, used = 0; i < t->first->elements && used < SLOPE_SAMPLES; i++) {
        double input = tensor_meaning(x, i), output = tensor_meaning(&y, i);
        double code = tensor_real(&y, i);
        bool is_clamped = dtype_in(y.dtype, ON_INTEGERS) && (code == (double)dtype_min(y.dtype) ||
                                                             code == (double)dtype_max(y.dtype));
        used += input < 0;
        if (input < 0 && isfinite(input * output) && !is_clamped) {
            products += input * output;
            squares += input * input;
        }
    }
    return products / squares;
}

/* Each choice keeps one more digit. */
bool try_measured_slope(trial *t)
{
    const attr_def *def = attr_with_role(t->run->node.def, ROLE_SLOPE);
    if (!def || !trial_means(t, "leaky_relu") || !t->first->is_paired)
        return false;
    char digits[32];
    snprintf(digits, sizeof digits, "%.*e", (int)t->choice, measure_slope(t));
    return use_slope(t, def, strtod(digits, NULL));
}

static void drop_signs_of_zeros(const trial *t, const tensor *reference, size_t start, size_t count,
                                void *values)
{
    for (size_t i = 0; i < count; i++)
        if (element_real(reference->dtype, values, i) == 0)
            element_set_bits(reference->dtype, values, i, 0);
}

/* A slope of 0 gives -0 for a negative float, and max(x, 0) does not. */
bool try_plain_relu(trial *t)
{
    const attr_def *def = attr_with_role(t->run->node.def, ROLE_SLOPE);
    if (!def || !dtype_in(t->run->node.out[0].dtype, ON_FLOATS))
        return false;
    t->finish = drop_signs_of_zeros;
    call_set(&t->call, (attr_value){def->name, VALUE_REAL, .real = 0});
    return trial_says(
        t, "You give 0 for negative inputs, as a plain ReLU does. Multiply them by %s.", def->name);
}

bool try_activation_dropped(trial *t)
{
    const attr_def *def = attr_with_role(t->run->node.def, ROLE_ACTIVATION);
    return def && use_activation(t, def, 0) &&
           trial_says(t, "You leave out the fused activation. Apply %s to the result.",
                      attr_load(def, t->run->node.attrs).text);
}

bool try_zero_point_ignored(trial *t)
{
    bool is_output = t->choice == 0;
    size_t at = is_output ? 0 : t->choice - 1;
    if (at >= (is_output ? t->call.output_count : t->call.input_count))
        return false;
    tensor *changed = is_output ? &t->call.outputs[at] : &t->call.inputs[at];
    const char *name = is_output ? t->run->node.out[at].name : t->run->node.in[at].name;
    /* ONNX passes zero points as inputs. */
    if (!is_output && tensor_is_present(changed) && ends_with(port_name(t, at), "zero_point"))
        return set_to_zeros(t, changed) &&
               trial_says(t, "You take %s to be 0. Use its value.", quoted(name).text);
    if (!tensor_is_quantized(changed))
        return false;
    changed->quant.zero_points = ctx_zeroed(t->ctx, changed->quant.count, sizeof(int64_t));
    return changed->quant.zero_points &&
           trial_says(t, "You take the zero point of %s to be 0. %s.", quoted(name).text,
                      is_output ? "Add it to each result" : "Subtract it from each code");
}

/* Reading an INT8 byte as UINT8 adds 128 to the INT8 whose top bit is flipped; and the reverse. */
bool try_sign_reinterpreted(trial *t)
{
    tensor *x = t->call.inputs;
    if (t->call.input_count == 0 || !dtype_in(x->dtype, ON_I8 | ON_U8) || x->quant.count != 1)
        return false;
    size_t count = tensor_count(x), words = count / sizeof(uint64_t) + 1;
    uint64_t *flipped = ctx_zeroed(t->ctx, words, sizeof *flipped);
    int64_t zero_point = x->quant.zero_points[0] + (x->dtype == DT_I8 ? -128 : 128);
    t->stray_zero_point = ctx_copy(t->ctx, &zero_point, sizeof zero_point);
    if (!flipped || !t->stray_zero_point)
        return false;
    x->data = memcpy(flipped, x->data, count);
    for (size_t i = 0; i < words; i++)
        flipped[i] ^= 0x8080808080808080u;
    return trial_says(t, "You read the bytes of %s as %s. They are %s.",
                      quoted(t->run->node.in[0].name).text,
                      dtype_name(x->dtype == DT_I8 ? DT_U8 : DT_I8), dtype_name(x->dtype));
}

static bool is_bias(const port_def *port)
{
    bool is_onnx_bias = strcmp(port->name, "B") == 0 || strcmp(port->name, "C") == 0;
    return strcmp(port->name, "bias") == 0 || (is_onnx_bias && (port->flags & PORT_OPTIONAL));
}

bool try_bias_dropped(trial *t)
{
    for (size_t i = 0; i < t->call.input_count; i++)
        if (tensor_is_present(&t->call.inputs[i]) && is_bias(port_at(t->run->node.def->inputs, i)))
            return set_to_zeros(t, &t->call.inputs[i]) &&
                   trial_says(t, "You leave out the bias. Add it to each sum.");
    return false;
}

static const void *repeat_first(op_ctx *ctx, const void *values, size_t count, size_t size)
{
    char *copies = ctx_alloc(ctx, count, size);
    for (size_t i = 0; copies && i < count; i++)
        memcpy(copies + i * size, values, size);
    return copies;
}

bool try_per_tensor_scale(trial *t)
{
    for (size_t i = 0; i < t->call.input_count; i++) {
        tensor *in = &t->call.inputs[i];
        quantization *q = &in->quant;
        if (q->count > 1 && !is_bias(port_at(t->run->node.def->inputs, i)))
            q->scales = repeat_first(t->ctx, q->scales, q->count, sizeof *q->scales);
        else if (ends_with(port_name(t, i), "_scale") && tensor_is_present(in) &&
                 tensor_count(in) > 1)
            in->data =
                (void *)repeat_first(t->ctx, in->data, tensor_count(in), dtype_size(in->dtype));
        else
            continue;
        return ctx_check_memory(t->ctx) &&
               trial_says(t, "You use the first scale of %s for every channel. Give each its own.",
                          quoted(t->run->node.in[i].name).text);
    }
    return false;
}
