/* One step of the integer LSTM whose sums of products are rounded to 8 bits. Its normalization and
 * its curves are computed in FP32. */
#include <stdlib.h>

#include "ops/dialects/tflite/shared/gemmlowp16.h"
#include "ops/dialects/tflite/shared/lstm.h"
#include "ops/quant/portable.h"
#include "ops/quant/wide.h"

/* Each gate has three intermediates, in this order. */
enum { GATE_SUM, FROM_INPUT, FROM_STATE, INTERMEDIATES_PER_GATE };
enum { FRACTION_BITS = 15, GATE_FRACTION_BITS = 12 };

/* Codes times a matrix, rounded to a byte and then brought to the scale of the gate's sum. */
typedef struct {
    inner_sums sums;
    rescaler to_byte, to_gate;
    code_range range;
} gate_term;

typedef struct {
    lstm_layout layout;
    gate_term from_input[GATE_COUNT], from_state[GATE_COUNT];
    inner_sums projection;
    rescaler to_output;
    code_range output_range;
    int32_t cell_limit;
} byte_cell;

static const tensor *weights_of(const op_node *node)
{
    return &node->in[lstm_cell_kind.lone.weights];
}

static bool check_parts(op_ctx *ctx, const op_node *node)
{
    const tensor *own = weights_of(node);
    const tensor *ignored[] = {&own[INPUT_GATE], &own[LSTM_PEEPHOLES + FORGET_GATE]};
    const tensor *needed[] = {&node->in[LSTM_NORM_PORT + FORGET_GATE], &own[LSTM_PROJECTION],
                              &own[LSTM_PROJECTION_BIAS]};
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        if (tensor_is_present(ignored[i]))
            return fail(ctx, ERR_UNSUPPORTED, ignored[i]->path,
                        "the kernel with 8-bit gates ignores %s; leave out the input gate and the "
                        "peepholes",
                        ignored[i]->name);
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!tensor_is_present(needed[i]))
            return fail(ctx, ERR_INPUT_COUNT, "/inputs",
                        "%s is left out, on which the kernel with 8-bit gates crashes; give it",
                        needed[i]->name);
    const tensor *cell = &node->in[lstm_cell_kind.lone.states + CELL_STATE];
    return tensor_scale(cell) == 0x1p-15f ||
           fail_quantization(ctx, cell, "%s has scale %g; with 8-bit gates, give 2^-15", cell->name,
                             tensor_scale(cell));
}

static float intermediate_scale(const op_node *node, lstm_gate gate, size_t which)
{
    const recurrent_attrs *attrs = node->attrs;
    return (float)attrs->intermediate_scales.values[(size_t)gate * INTERMEDIATES_PER_GATE + which];
}

static int64_t intermediate_zero_point(const op_node *node, lstm_gate gate, size_t which)
{
    const int_list *list = &((const recurrent_attrs *)node->attrs)->intermediate_zero_points;
    return list->count > 0 ? list->values[(size_t)gate * INTERMEDIATES_PER_GATE + which] : 0;
}

static bool check_intermediates(op_ctx *ctx, const op_node *node)
{
    const size_t count = ((const recurrent_attrs *)node->attrs)->intermediate_zero_points.count;
    if (count != 0 && count != BYTE_GATE_INTERMEDIATES)
        return fail_attribute(ctx, "intermediate_zero_points",
                              "there are %zu; give one for each of the %d scales", count,
                              BYTE_GATE_INTERMEDIATES);
    for (lstm_gate gate = FORGET_GATE; gate < GATE_COUNT; gate++) {
        for (size_t which = 0; which < INTERMEDIATES_PER_GATE; which++) {
            const size_t index = (size_t)gate * INTERMEDIATES_PER_GATE + which;
            const float scale = intermediate_scale(node, gate, which);
            const int64_t zero_point = intermediate_zero_point(node, gate, which);
            if (!(scale > 0 && isfinite(scale)))
                return fail_attribute(
                    ctx, "intermediate_scales",
                    "intermediate %zu has scale %g; give a finite FP32 number above 0", index,
                    scale);
            if (which != GATE_SUM && (zero_point < INT8_MIN || zero_point > INT8_MAX))
                return fail_attribute(ctx, "intermediate_zero_points",
                                      "that of intermediate %zu is no INT8 code; give -128 to 127",
                                      index);
        }
    }
    return true;
}

static bool plan_term(op_ctx *ctx, const op_node *node, const direction *d, lstm_gate gate,
                      size_t which, gate_term *term)
{
    const bool is_input = which == FROM_INPUT;
    const tensor *codes = is_input ? d->input : &node->in[d->ports.states + OUTPUT_STATE];
    const size_t port =
        d->ports.weights + (is_input ? LSTM_INPUT_WEIGHTS : LSTM_RECURRENT_WEIGHTS) + gate;
    const float scale = intermediate_scale(node, gate, which);
    const contraction c = rows_by_weights(node, port, (size_t)d->batches);
    term->to_byte =
        own_rescaler(node, RATIO_FLOAT, tensor_scale(&node->in[port]), tensor_scale(codes), scale);
    term->to_gate =
        own_rescaler(node, RATIO_FLOAT, scale, 1, intermediate_scale(node, gate, GATE_SUM));
    term->range = (code_range){(int32_t)intermediate_zero_point(node, gate, which), INT8_MIN,
                               INT8_MAX, DT_I8};
    return inner_sums_plan(ctx, node, &c, DT_I8, tensor_zero_point(codes), DT_I32, &term->sums);
}

/* For the output gate's recurrent term, the kernel indexes past its list of multipliers, and finds
 * the forget gate's shift there. So small a multiplier makes the term vanish. It also takes the
 * cell gate's zero point. */
static void misread_output_term(const op_node *node, byte_cell *cell)
{
    gate_term *term = &cell->from_state[OUTPUT_GATE];
    term->to_gate = rescaler_from(&node->arithmetic, ROUND_DOUBLE,
                                  cell->from_state[FORGET_GATE].to_gate.shift, term->to_gate.shift);
    term->range = cell->from_input[CELL_GATE].range;
}

static bool plan_projection(op_ctx *ctx, const op_node *node, const direction *d, byte_cell *cell)
{
    const recurrent_attrs *attrs = node->attrs;
    const tensor *state = &node->in[d->ports.states + OUTPUT_STATE];
    const size_t port = d->ports.weights + LSTM_PROJECTION;
    const rescaler narrow = own_rescaler(node, RATIO_FLOAT, tensor_scale(&node->in[port]), 0x1p-15f,
                                         tensor_scale(state));
    const int32_t limit = (int32_t)fminf(attrs->proj_clip / tensor_scale(node->out), INT8_MAX);
    cell->to_output = wide_rescaler_for(&node->arithmetic, narrow.real);
    cell->output_range = (code_range){tensor_zero_point(state), limit > 0 ? -limit : INT8_MIN,
                                      limit > 0 ? limit : INT8_MAX, DT_I8};
    const contraction c = rows_by_weights(node, port, cell->layout.batches);
    return inner_sums_plan(ctx, node, &c, DT_I16, 0, DT_I64, &cell->projection);
}

static const void *plan_cell(op_ctx *ctx, const op_node *node, const direction *d,
                             const void *rules)
{
    const float clip = ((const recurrent_attrs *)node->attrs)->cell_clip;
    byte_cell *cell = ctx_zeroed(ctx, 1, sizeof *cell);
    if (!cell)
        return NULL;
    cell->layout = lstm_layout_of(node, d);
    cell->cell_limit = clip < 1 ? (int32_t)ldexpf(clip, FRACTION_BITS) : 0;
    for (lstm_gate gate = FORGET_GATE; gate < GATE_COUNT; gate++)
        if (!plan_term(ctx, node, d, gate, FROM_INPUT, &cell->from_input[gate]) ||
            !plan_term(ctx, node, d, gate, FROM_STATE, &cell->from_state[gate]))
            return NULL;
    misread_output_term(node, cell);
    return plan_projection(ctx, node, d, cell) ? cell : NULL;
}

static int32_t logistic_code(int32_t x)
{
    const float y = 1 / (1 + portable_exp(-ldexpf((float)x, -GATE_FRACTION_BITS)));
    return saturate_i16((int32_t)ldexpf(y, FRACTION_BITS));
}

/* From 15 fractional bits to 15. The kernel truncates the C library's tanhf, which in glibc 2.36 is
 * not correctly rounded. Over all arguments, that moves these results by one. */
static int32_t tanh_code(int32_t x)
{
    static const int32_t lower[] = {6,     7,     9,     4601,  5024,  11809, 12752, 17581,
                                    21297, 23936, 24133, 25554, 26609, 29107, 31786, 32640};
    static const int32_t higher[] = {12810, 16741, 20975, 24659, 24904, 25636, 28812, 31978, 33968};
    const int32_t size = abs(x);
    int32_t y = (int32_t)ldexpf(portable_tanh(ldexpf((float)size, -FRACTION_BITS)), FRACTION_BITS);
    for (size_t i = 0; i < COUNT_OF(lower); i++)
        y -= size == lower[i];
    for (size_t i = 0; i < COUNT_OF(higher); i++)
        y += size == higher[i];
    return saturate_i16(x < 0 ? -y : y);
}

static void normalize_row(const tensor *gains, const int32_t *biases, size_t count, int32_t *values)
{
    const float least_variance = 1e-8f, scale = tensor_scale(gains), bias_scale = 0x1p-10f * scale;
    float sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum += (float)values[i];
        squares += (float)values[i] * (float)values[i];
    }
    const float mean = sum / (float)count, variance = squares / (float)count - mean * mean;
    const float inverse = 1 / sqrtf(variance == 0 ? least_variance : variance);
    for (size_t i = 0; i < count; i++) {
        const float gain = ((const int16_t *)gains->data)[i];
        const float weighted =
            ((float)values[i] - mean) * inverse * gain * scale + (float)biases[i] * bias_scale;
        const float code = roundf(ldexpf(weighted, GATE_FRACTION_BITS));
        /* On x86-64, NaN and whatever passes INT32 become its least value. */
        values[i] = fabsf(code) < 0x1p31f ? saturate_i16((int64_t)code) : INT16_MIN;
    }
}

static bool add_term(op_ctx *ctx, const op_node *node, const gate_term *term, const void *codes,
                     int32_t *totals)
{
    const size_t count = tensor_count(&term->sums.sums);
    int32_t *sums = ctx_alloc(ctx, count, sizeof *sums);
    if (!sums || !inner_sums_run(ctx, node, &term->sums, codes, sums))
        return false;
    for (size_t i = 0; i < count; i++) {
        const int32_t byte =
            code_from(&term->range, rescale(&term->to_byte, sums[i], "sum", NULL), NULL);
        const int64_t addend = rescale(&term->to_gate, byte - term->range.zero_point, "byte", NULL);
        totals[i] = saturate_i32(totals[i] + addend);
    }
    return true;
}

/* [batch, cells], with 15 fractional bits; NULL on failure. */
static int32_t *compute_gate(op_ctx *ctx, const op_node *node, const byte_cell *cell,
                             lstm_gate gate, const step_rows *rows)
{
    const size_t cells = cell->layout.cells, count = cell->layout.batches * cells;
    int32_t *values = ctx_zeroed(ctx, count, sizeof *values);
    if (!values || !add_term(ctx, node, &cell->from_input[gate], rows->input, values) ||
        !add_term(ctx, node, &cell->from_state[gate], rows->states[OUTPUT_STATE], values))
        return NULL;
    for (int32_t *row = values; row < values + count; row += cells) {
        if (!ctx_check_time(ctx))
            return NULL;
        for (size_t i = 0; i < cells; i++)
            row[i] = saturate_i16(row[i]);
        normalize_row(lstm_norm(node, gate), weights_of(node)[LSTM_BIASES + gate].data, cells, row);
        for (size_t i = 0; i < cells; i++)
            row[i] = gate == CELL_GATE
                         ? tanh_code(row[i] * (1 << (FRACTION_BITS - GATE_FRACTION_BITS)))
                         : logistic_code(row[i]);
    }
    return values;
}

static int32_t fraction_of(int32_t fraction, int32_t x)
{
    return (int32_t)shift_right((int64_t)fraction * x, FRACTION_BITS, ROUND_HALF_AWAY);
}

static bool project(op_ctx *ctx, const op_node *node, const byte_cell *cell, const int16_t *hidden,
                    const step_rows *rows)
{
    const size_t outputs = cell->layout.outputs, count = cell->layout.batches * outputs;
    const int32_t *biases = weights_of(node)[LSTM_PROJECTION_BIAS].data;
    int64_t *sums = ctx_alloc(ctx, count, sizeof *sums);
    if (!sums || !inner_sums_run(ctx, node, &cell->projection, hidden, sums))
        return false;
    int8_t *output = rows->states[OUTPUT_STATE];
    for (size_t i = 0; i < count; i++) {
        op_trace *trace = i == rows->traced ? rows->trace : NULL;
        const int64_t sum = sums[i] + biases[i % outputs];
        if (trace)
            inner_sums_trace(node, &cell->projection, "hidden", hidden, i, trace);
        trace_integer(trace, "projected", sum, "that sum, plus the bias");
        output[i] = (int8_t)code_from(
            &cell->output_range, rescale_wide(&cell->to_output, sum, "projected", trace), trace);
    }
    return true;
}

static bool step(op_ctx *ctx, const op_node *node, const void *state, const step_rows *rows)
{
    const byte_cell *cell = state;
    const size_t count = cell->layout.batches * cell->layout.cells;
    const int32_t *gates[GATE_COUNT], limit = cell->cell_limit;
    for (lstm_gate gate = FORGET_GATE; gate < GATE_COUNT; gate++)
        if (!(gates[gate] = compute_gate(ctx, node, cell, gate, rows)))
            return false;
    int16_t *cell_state = rows->states[CELL_STATE], *hidden = ctx_alloc(ctx, count, sizeof *hidden);
    if (!hidden)
        return false;
    for (size_t i = 0; i < count; i++) {
        const int32_t forget = gates[FORGET_GATE][i];
        int32_t sum = saturate_i16((int64_t)fraction_of(forget, cell_state[i]) +
                                   fraction_of(INT16_MAX - forget, gates[CELL_GATE][i]));
        if (limit > 0 && abs(sum) > limit)
            sum = sum > 0 ? limit : -limit;
        cell_state[i] = (int16_t)sum;
        hidden[i] = (int16_t)fraction_of(gates[OUTPUT_GATE][i], tanh_code(sum));
    }
    return project(ctx, node, cell, hidden, rows);
}

bool has_byte_gates(const op_node *node)
{
    const recurrent_attrs *attrs = node->attrs;
    return node->def->variant == ONE_STEP &&
           attrs->intermediate_scales.count == BYTE_GATE_INTERMEDIATES;
}

bool byte_gate_lstm_plan(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return check_parts(ctx, node) && check_intermediates(ctx, node) &&
           recurrence_plan(ctx, node, plan, &lstm_cell_kind,
                           &(cell_arithmetic){plan_cell, .step = step, .traces = true});
}
