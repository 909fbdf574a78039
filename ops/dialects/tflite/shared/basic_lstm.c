#include "ops/dialects/tflite/shared/basic_lstm.h"

#include <string.h>

#include "ops/dialects/tflite/shared/gemmlowp16.h"
#include "ops/dialects/tflite/shared/weight_product.h"
#include "ops/kernels/activation.h"
#include "ops/kernels/nan.h"

enum { FRACTION_BITS = 15, GATE_INTEGER_BITS = FRACTION_BITS + BASIC_GATE_EXPONENT };

/* The node that the sums of products see: from the joined rows to the gates. */
typedef struct {
    op_node node;
    tensor in[BASIC_BIAS + 1], out;
} gate_layer;

static const op_node *describe_layer(gate_layer *layer, const op_node *node)
{
    layer->node = *node;
    layer->out = node->out[BASIC_GATES];
    for (size_t i = 0; i < COUNT_OF(layer->in); i++)
        layer->in[i] = node->in[i];
    layer->in[BASIC_INPUT] = node->out[BASIC_JOINED];
    layer->node.in = layer->in;
    layer->node.input_count = COUNT_OF(layer->in);
    layer->node.out = &layer->out;
    layer->node.output_count = 1;
    return &layer->node;
}

static size_t batches_of(const op_node *node)
{
    return (size_t)size_on(node->in, 0);
}

static size_t cells_of(const op_node *node)
{
    return (size_t)size_on(&node->in[BASIC_CELL_STATE], 1);
}

static void join_rows(const op_node *node, char *joined)
{
    for (size_t batch = 0; batch < batches_of(node); batch++) {
        for (const tensor *t = node->in; t <= &node->in[BASIC_OUTPUT_STATE]; t++) {
            const size_t bytes = (size_t)size_on(t, 1) * dtype_size(t->dtype);
            memcpy(joined, (const char *)t->data + batch * bytes, bytes);
            joined += bytes;
        }
    }
}

/* `gates` has room for one member's. */
static void step_floats(op_ctx *ctx, const op_node *node, size_t batch, float *gates)
{
    const size_t cells = cells_of(node), first = batch * cells, count = BASIC_GATE_COUNT * cells;
    const float *sums = (const float *)node->out[BASIC_GATES].data + batch * count;
    const float *before = (const float *)node->in[BASIC_CELL_STATE].data + first;
    float *after = (float *)node->out[BASIC_CELL].data + first;
    float *output = (float *)node->out[BASIC_OUTPUT].data + first;
    float *news = gates + BASIC_CELL_GATE * cells;
    KERNEL(ctx->isa, sigmoid)->on[DT_F32](&(row){count, {sums}, gates});
    activate_floats(ctx->isa, FUSED_TANH, cells, sums + BASIC_CELL_GATE * cells, news);
    for (size_t i = 0; i < cells; i++)
        after[i] = settled_f32(gates[BASIC_INPUT_GATE * cells + i] * news[i] +
                               gates[BASIC_FORGET_GATE * cells + i] * before[i]);
    activate_floats(ctx->isa, FUSED_TANH, cells, after, output);
    for (size_t i = 0; i < cells; i++)
        output[i] = settled_f32(output[i] * gates[BASIC_OUTPUT_GATE * cells + i]);
}

static int32_t fraction_of(int32_t fraction, int32_t x)
{
    return saturate_i16(shift_right((int64_t)fraction * x, FRACTION_BITS, ROUND_HALF_UP));
}

static size_t gate_position(const op_node *node, size_t index, size_t gate)
{
    const size_t cells = cells_of(node);
    return (index / cells * BASIC_GATE_COUNT + gate) * cells + index % cells;
}

/* Gives the code of output element `index`, and its new cell state. */
static uint8_t step_code(const op_node *node, size_t index, int16_t *cell, op_trace *trace)
{
    static const char *const names[] = {"input_gate", "cell_gate", "forget_gate", "output_gate"};
    const int16_t *sums = node->out[BASIC_GATES].data, *before = node->in[BASIC_CELL_STATE].data;
    int32_t gates[BASIC_GATE_COUNT];
    for (size_t gate = 0; gate < BASIC_GATE_COUNT; gate++) {
        const int32_t x = sums[gate_position(node, index, gate)];
        const bool is_tanh = gate == BASIC_CELL_GATE;
        gates[gate] = is_tanh ? fixed16_tanh(x, GATE_INTEGER_BITS) : fixed16_logistic(x);
        trace_integer(trace, names[gate], gates[gate], "32768 * %s(%d / 4096)",
                      is_tanh ? "tanh" : "logistic", x);
    }
    const int64_t admitted =
        shift_right(fraction_of(gates[BASIC_INPUT_GATE], gates[BASIC_CELL_GATE]),
                    FRACTION_BITS + BASIC_CELL_EXPONENT, ROUND_HALF_AWAY);
    trace_integer(trace, "admitted", admitted,
                  "input gate * cell gate / 32768, ties upward; then / 16, ties away from zero");
    *cell = (int16_t)saturate_i16(admitted + fraction_of(gates[BASIC_FORGET_GATE], before[index]));
    trace_integer(trace, "cell_state", *cell, "that + forget gate * %d / 32768, ties upward",
                  before[index]);
    const int32_t curved = fixed16_tanh(saturate_i16(2 * (int64_t)*cell), GATE_INTEGER_BITS);
    const int32_t hidden = fraction_of(gates[BASIC_OUTPUT_GATE], curved);
    trace_integer(trace, "hidden", hidden, "output gate * tanh(cell state / 2048), ties upward");
    const int64_t value =
        shift_right(hidden, FRACTION_BITS + BASIC_OUTPUT_EXPONENT, ROUND_HALF_AWAY);
    trace_integer(trace, "rescaled", value, "that / 256, ties away from zero");
    const code_range range = {BASIC_ZERO_POINT, 0, UINT8_MAX, DT_U8};
    return (uint8_t)code_from(&range, (int32_t)value, trace);
}

static void step_codes(const op_node *node, size_t batch)
{
    uint8_t *output = node->out[BASIC_OUTPUT].data;
    int16_t *after = node->out[BASIC_CELL].data;
    for (size_t i = batch * cells_of(node); i < (batch + 1) * cells_of(node); i++)
        output[i] = step_code(node, i, &after[i], NULL);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const op_plan *sums = state;
    const tensor *out = node->out;
    gate_layer layer;
    float *gates = ctx_alloc(ctx, cells_of(node), BASIC_GATE_COUNT * sizeof *gates);
    join_rows(node, out[BASIC_JOINED].data);
    if (!gates || !sums->execute(ctx, describe_layer(&layer, node), sums->state))
        return false;
    for (size_t batch = 0; batch < batches_of(node); batch++) {
        if (!ctx_check_time(ctx))
            return false;
        if (out->dtype == DT_F32)
            step_floats(ctx, node, batch, gates);
        else
            step_codes(node, batch);
    }
    memcpy(out[BASIC_NEW_OUTPUT].data, out[BASIC_OUTPUT].data, tensor_bytes(&out[BASIC_OUTPUT]));
    memcpy(out[BASIC_NEW_CELL].data, out[BASIC_CELL].data, tensor_bytes(&out[BASIC_CELL]));
    return true;
}

static void trace_codes(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const op_plan *sums = state;
    gate_layer layer;
    int16_t cell;
    tensor out[BASIC_NEW_CELL + 1];
    op_node again = *node;
    again.out = memcpy(out, node->out, sizeof out);
    if (!tensor_allocate(trace->ctx, &out[BASIC_JOINED]) ||
        !tensor_allocate(trace->ctx, &out[BASIC_GATES]))
        return;
    join_rows(node, out[BASIC_JOINED].data);
    if (!sums->execute(trace->ctx, describe_layer(&layer, &again), sums->state))
        return;
    for (size_t gate = 0; gate < BASIC_GATE_COUNT; gate++)
        sums->trace(&layer.node, sums->state, gate_position(node, index, gate), trace);
    step_code(&again, index, &cell, trace);
}

static bool check_cell_scale(op_ctx *ctx, const op_node *node)
{
    const tensor *cell = &node->out[BASIC_CELL];
    int exponent;
    return (is_nearly_power_of_two(tensor_scale(cell), &exponent) &&
            exponent == BASIC_CELL_EXPONENT) ||
           fail_quantization(ctx, cell, "%s has scale %g; give 2^%d", cell->name,
                             tensor_scale(cell), BASIC_CELL_EXPONENT);
}

static bool plan_code_sums(op_ctx *ctx, const op_node *layer, op_plan *plan, const contraction *c,
                           rounding_mode rounding)
{
    const size_t channels = contraction_channels(layer, c);
    int32_t *zero_points = ctx_alloc(ctx, channels, sizeof *zero_points);
    rescaler *rescalers = ctx_alloc(ctx, channels, sizeof *rescalers);
    if (!zero_points || !rescalers)
        return false;
    const double ratio = ldexp(tensor_scale(&layer->in[BASIC_BIAS]), -BASIC_GATE_EXPONENT);
    for (size_t i = 0; i < channels; i++) {
        zero_points[i] = tensor_zero_point(&layer->in[BASIC_WEIGHTS]);
        rescalers[i] = rescaler_for(&layer->arithmetic, rounding, ratio);
    }
    const integer_recipe recipe = {BASIC_ZERO_POINT, zero_points, .rescalers = rescalers,
                                   .range = {0, INT16_MIN, INT16_MAX, DT_I16}};
    return integer_contraction_plan(ctx, layer, plan, c, &recipe);
}

bool basic_lstm_plan(op_ctx *ctx, const op_node *node, op_plan *plan, rounding_mode rounding)
{
    op_plan *sums = ctx_zeroed(ctx, 1, sizeof *sums);
    if (!sums || !require_filled_inputs(ctx, node))
        return false;
    gate_layer storage;
    const op_node *layer = describe_layer(&storage, node);
    contraction c = rows_by_weights(layer, BASIC_WEIGHTS, batches_of(node));
    contraction_add_bias(&c, layer, BASIC_BIAS);
    const bool is_float = node->in->dtype == DT_F32;
    *plan = (op_plan){sums, execute, is_float ? NULL : trace_codes};
    return is_float ? float_contraction_plan(ctx, layer, sums, &c, PLAIN_FLOATS)
                    : check_cell_scale(ctx, node) && plan_code_sums(ctx, layer, sums, &c, rounding);
}
