#include "ops/verify/pairing/dither.h"

#include <math.h>
#include <string.h>

#include "ops/graph/step.h"

enum {
    ONE_IN = 12,
    LEAST_MOVED = 8, /* elements, so that a small tensor does not stay as it is by chance */
    /* One run tells the noise of a tensor this large well enough, and the others share it. */
    LARGE_TENSOR = 1024,
    STEPS_OF_A_BYTE = 127,
};

static bool is_coarse_float(dtype type)
{
    return dtype_is_float(type) && dtype_bits(type) <= 16;
}

/* An ONNX file does not say which integers are codes, but those of 8 bits or fewer mostly are. */
static bool is_coarse_weight(const model_side *side, const graph_node *node, size_t position)
{
    const size_t t = node->inputs[position];
    const graph_node *writer = t == NOWHERE ? NULL : side_writer(side, t);
    if (t == NOWHERE || side->is_signal[t] || (writer && writer->input_count > 0))
        return false;
    const port_def *port = port_at(node_version(node)->inputs, position);
    const tensor view = side_view(side, side->values, t);
    if (strstr(port->name, "zero_point") || tensor_count(&view) == 0)
        return false;
    return is_coarse_float(view.dtype) || (dtype_is_integer(view.dtype) &&
                                           dtype_bits(view.dtype) <= (holds_codes(&view) ? 16 : 8));
}

static bool is_coarse_tensor(const model_side *side, size_t t)
{
    const tensor view = side_view(side, side->values, t);
    const graph_node *writer = side_writer(side, t);
    const bool is_quantizers = writer && strstr(meaning_of_node(writer), "quantize") &&
                               writer->outputs[0] == t && dtype_is_integer(view.dtype);
    return is_coarse_float(view.dtype) ||
           ((holds_codes(&view) || is_quantizers) && dtype_bits(view.dtype) <= 16);
}

static unsigned significant_bits(dtype type)
{
    return type == DT_F16 ? 11 : type == DT_BF16 ? 8 : dtype_bits(type);
}

static unsigned fewer_bits(unsigned bits, dtype type)
{
    const unsigned own = significant_bits(type);
    return bits == 0 || own < bits ? own : bits;
}

/* Rounding to a step leaves a twelfth of its square. */
double rounding_error(const tensor *t)
{
    if (holds_codes(t))
        return (double)tensor_count(t) * t->quant.scales[0] * t->quant.scales[0] / 12;
    if (!is_coarse_float(t->dtype))
        return 0;
    const double share = ldexp(1, 1 - (int)significant_bits(t->dtype));
    return measure_values(t, &(element_map){0}, t).whole.reference * share * share / 12;
}

unsigned coarsest_bits(const model_side *side)
{
    unsigned bits = 0;
    for (size_t index = 0; index < side->graph->node_count; index++) {
        const graph_node *node = &side->graph->nodes[index];
        for (size_t i = 0; side->is_needed[index] && i < node->input_count; i++) {
            const size_t t = node->inputs[i];
            if (is_coarse_weight(side, node, i) || (t != NOWHERE && is_coarse_tensor(side, t)))
                bits = fewer_bits(bits, side->values[t].dtype);
        }
    }
    return bits;
}

static void move_element(const tensor *t, size_t index, int direction)
{
    if (dtype_is_integer(t->dtype)) {
        const int64_t code = tensor_integer(t, index) + direction;
        if (code >= dtype_min(t->dtype) && code <= (int64_t)dtype_max(t->dtype))
            element_set_bits(t->dtype, t->data, index, (uint64_t)code);
        return;
    }
    const double before = tensor_real(t, index);
    if (before == 0 || !isfinite(before))
        return;
    element_set_bits(t->dtype, t->data, index,
                     element_bits(t->dtype, t->data, index) + (uint64_t)direction);
    if (!isfinite(tensor_real(t, index)))
        element_set_real(t->dtype, t->data, index, before);
}

/* Gives `t` data of its own. With a `step`, that is how far a float moves. */
static bool dither(op_ctx *ctx, rng *random, double step, tensor *t)
{
    const size_t count = tensor_count(t);
    const size_t odds = smaller(ONE_IN, parts_of(count, LEAST_MOVED));
    if (!(t->data = ctx_copy(ctx, t->data, tensor_bytes(t))))
        return false;
    /* The gaps between the moved elements have a mean of `odds`. */
    for (size_t i = count > 0 ? rng_next(random) % odds : 0; i < count;
         i += 1 + rng_next(random) % (2 * odds - 1)) {
        const int direction = rng_one_in(random, 2) ? 1 : -1;
        if (step > 0)
            set_real(t, i, real_at(t, i) + direction * step);
        else
            move_element(t, i, direction);
    }
    return true;
}

bool dither_start(op_ctx *ctx, const model_side *side, const tensor *plain, ditherer *d)
{
    *d = (ditherer){side, plain};
    const bool is_coarse = coarsest_bits(side) > 0;
    for (size_t run = 0; is_coarse && run < DITHERED_RUNS; run++)
        d->runs[run] = side_copy(ctx, side, plain);
    return ctx_check_memory(ctx);
}

/* A layer with integer weights quantizes its float input as it runs. */
static bool dither_inputs(op_ctx *ctx, ditherer *d, const graph_node *node, op_call *call,
                          bool *has_changed)
{
    bool has_integer_weights = false;
    for (size_t i = 0; i < node->input_count; i++) {
        if (!is_coarse_weight(d->side, node, i))
            continue;
        *has_changed = true;
        has_integer_weights |= dtype_is_integer(call->inputs[i].dtype);
        if (!dither(ctx, &d->random, 0, &call->inputs[i]))
            return false;
    }
    tensor *in = call->inputs;
    if (!has_integer_weights || role_of_node(node) != NODE_STARTS_LAYER || in->dtype != DT_F32)
        return true;
    const real_range span = span_of_values(in);
    const double step = fmax(-span.low, span.high) / STEPS_OF_A_BYTE;
    return !(step > 0) || dither(ctx, &d->random, step, in);
}

static void copy_outputs(const graph_node *node, const tensor *from, tensor *to)
{
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
        if (*t != NOWHERE)
            to[*t] = from[*t];
}

/* A run that a moved size or index leads astray goes on from the plain one's values. */
static bool run_node(op_ctx *ctx, ditherer *d, size_t index, tensor *values)
{
    const graph_node *node = &d->side->graph->nodes[index];
    bool has_changed = false;
    op_call call;
    if (!side_call(ctx, d->side, index, values, &call) ||
        !dither_inputs(ctx, d, node, &call, &has_changed))
        return false;
    const bool has_run = has_changed ? side_execute(ctx, d->side, index, &call, values)
                                     : side_redo(ctx, d->side, index, d->plain, values);
    if (!has_run && ctx_is_exhausted(ctx))
        return false;
    const bool rounds =
        role_of_node(node) != NODE_MOVES || strcmp(meaning_of_node(node), "cast") == 0;
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++) {
        if (*t == NOWHERE)
            continue;
        if (!has_run || !shape_equal(&values[*t].shape, &d->plain[*t].shape))
            values[*t] = d->plain[*t];
        if (rounds && d->side->is_signal[*t] && is_coarse_tensor(d->side, *t) &&
            !dither(ctx, &d->random, 0, &values[*t]))
            return false;
    }
    return true;
}

static bool is_large(const ditherer *d, size_t t)
{
    return tensor_count(&d->plain[t]) >= LARGE_TENSOR;
}

bool dither_node(op_ctx *ctx, ditherer *d, size_t index)
{
    const graph_node *node = &d->side->graph->nodes[index];
    for (size_t run = 0; run < DITHERED_RUNS && d->runs[run]; run++) {
        if (run > 0 && is_large(d, node->outputs[0]))
            copy_outputs(node, d->runs[0], d->runs[run]);
        else if (!run_node(ctx, d, index, d->runs[run]))
            return false;
    }
    return true;
}

bool dither_restart(op_ctx *ctx, ditherer *d, size_t t)
{
    for (size_t run = 0; run < DITHERED_RUNS && d->runs[run]; run++) {
        const bool is_shared = run > 0 && is_large(d, t);
        d->runs[run][t] = is_shared ? d->runs[0][t] : d->plain[t];
        if (!is_shared && is_coarse_tensor(d->side, t) &&
            !dither(ctx, &d->random, 0, &d->runs[run][t]))
            return false;
    }
    return true;
}

/* No code lies beyond the range, so the error goes the other way. */
bool dither_clipping(op_ctx *ctx, ditherer *d, size_t t, const element_map *map,
                     const tensor *reference)
{
    for (size_t run = 0; run < DITHERED_RUNS && d->runs[run]; run++) {
        if (run > 0 && is_large(d, t)) {
            d->runs[run][t] = d->runs[0][t];
            continue;
        }
        tensor *own = &d->runs[run][t];
        if (!(own->data = ctx_copy(ctx, own->data, tensor_bytes(own))))
            return false;
        const tensor view = side_view(d->side, d->runs[run], t);
        const real_range range = range_of(&view);
        for (size_t i = 0, count = tensor_count(own); i < count; i++) {
            const double wanted = real_at(reference, mapped_index(map, i));
            const double cut = fmin(fmax(wanted, range.low), range.high);
            if (cut != wanted)
                set_real(&view, i, cut - (wanted - cut));
        }
    }
    return true;
}

double dithered_error(const ditherer *d, size_t t)
{
    const tensor plain = side_view(d->side, d->plain, t);
    const size_t runs = !d->runs[0] ? 0 : is_large(d, t) ? 1 : DITHERED_RUNS;
    double error = 0;
    for (size_t run = 0; run < runs; run++) {
        const tensor moved = side_view(d->side, d->runs[run], t);
        if (moved.data != plain.data)
            error += measure_values(&moved, &(element_map){0}, &plain).error / (double)runs;
    }
    return error;
}
