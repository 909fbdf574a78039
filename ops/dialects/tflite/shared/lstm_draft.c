/* Random LSTMs. Each is drawn in real numbers, and then quantized if its input is. */
#include "ops/dialects/tflite/shared/lstm.h"

/* Few enough that a case with all 48 inputs stays small. */
enum { MOST_CELLS = 24 };

static bool draft_option(op_draft *draft)
{
    return !draft->is_example && rng_one_in(draft->rng, 4);
}

/* `t` holds FP32 values. */
static void quantize_input(op_draft *draft, tensor *t, dtype type, double scale, int64_t zero_point)
{
    const tensor real = *t;
    if (!tensor_is_present(t) || !real.data)
        return;
    *t = (tensor){.dtype = type, .shape = real.shape};
    draft_quantize(draft, t, (float)scale, zero_point);
    if (!tensor_allocate(draft->ctx, t))
        return;
    for (size_t i = 0; i < tensor_count(t); i++) {
        const double code = round(tensor_real(&real, i) / scale) + (double)zero_point;
        const double held = fmin(fmax(code, (double)dtype_min(type)), (double)dtype_max(type));
        element_set_bits(type, t->data, i, (uint64_t)(int64_t)held);
    }
}

static double draft_scale(op_draft *draft, dtype type, double reach)
{
    return (float)(reach * rng_real(draft->rng, 0.8, 1.4) / (double)dtype_max(type));
}

static int64_t draft_zero_point(op_draft *draft, dtype type)
{
    return type == DT_I8 ? rng_between(draft->rng, -20, 20) : 0;
}

static void quantize_gate(op_draft *draft, const direction *d, lstm_gate gate)
{
    tensor *own = &draft->in[d->ports.weights], *norm = &draft->in[LSTM_NORM_PORT + gate];
    if (!tensor_is_quantized(&own[gate]) || !tensor_is_quantized(draft->in))
        return;
    quantize_input(draft, norm, DT_I16, draft_scale(draft, DT_I16, 2), 0);
    const double bias_scale = tensor_is_quantized(norm)
                                  ? tensor_scale(norm) / 1024
                                  : tensor_scale(draft->in) * tensor_scale(&own[gate]);
    quantize_input(draft, &own[LSTM_BIASES + gate], draft->in[0].dtype == DT_I8 ? DT_I32 : DT_I64,
                   bias_scale, 0);
}

static void draft_byte_intermediates(op_draft *draft)
{
    double *scales = ctx_alloc(draft->ctx, BYTE_GATE_INTERMEDIATES, sizeof *scales);
    int64_t zero_points[BYTE_GATE_INTERMEDIATES];
    if (!scales)
        return;
    for (size_t i = 0; i < BYTE_GATE_INTERMEDIATES; i++) {
        const dtype type = i % (BYTE_GATE_INTERMEDIATES / GATE_COUNT) == 0 ? DT_I16 : DT_I8;
        scales[i] = draft_scale(draft, type, type == DT_I16 ? 4 : 2);
        zero_points[i] = draft_zero_point(draft, type);
    }
    draft_set(draft, (attr_value){"intermediate_scales", VALUE_REALS,
                                  .reals = {BYTE_GATE_INTERMEDIATES, scales}});
    draft_set_ints(draft, "intermediate_zero_points", zero_points, BYTE_GATE_INTERMEDIATES);
}

static void quantize_cell(op_draft *draft, const direction *d, dtype type, bool byte_gates)
{
    tensor *own = &draft->in[d->ports.weights], *states = &draft->in[d->ports.states];
    double *scales = ctx_alloc(draft->ctx, INTERMEDIATE_COUNT, sizeof *scales);
    if (!scales)
        return;
    int64_t zero_points[INTERMEDIATE_COUNT] = {[HIDDEN_INTERMEDIATE] =
                                                   draft_zero_point(draft, type)};
    for (size_t i = 0; i < INTERMEDIATE_COUNT; i++)
        scales[i] = i < GATE_COUNT ? draft_scale(draft, DT_I16, 8) : draft_scale(draft, type, 1);
    draft_set(draft, (attr_value){"intermediate_scales", VALUE_REALS,
                                  .reals = {INTERMEDIATE_COUNT, scales}});
    draft_set_ints(draft, "intermediate_zero_points", zero_points, INTERMEDIATE_COUNT);
    if (byte_gates)
        draft_byte_intermediates(draft);

    const double hidden_scale = byte_gates ? 0x1p-15 : scales[HIDDEN_INTERMEDIATE];
    const bool projects = tensor_is_quantized(&own[LSTM_PROJECTION]);
    draft_reals(draft, draft->in, DT_F32, draft->in[0].shape, 2);
    /* Each draw has its own statement: compilers evaluate arguments in different orders. */
    const int64_t input_zero_point = draft_zero_point(draft, type);
    quantize_input(draft, draft->in, type, draft_scale(draft, type, 2), input_zero_point);
    const int64_t output_zero_point =
        projects ? draft_zero_point(draft, type) : zero_points[HIDDEN_INTERMEDIATE];
    quantize_input(draft, &states[OUTPUT_STATE], type,
                   projects ? draft_scale(draft, type, 1) : hidden_scale, output_zero_point);
    quantize_input(draft, &states[CELL_STATE], DT_I16,
                   byte_gates ? 0x1p-15 : ldexp(1, (int)rng_between(draft->rng, -15, -9)), 0);
    for (size_t i = LSTM_PEEPHOLES; i < LSTM_BIASES; i++)
        quantize_input(draft, &own[i], DT_I16, draft_scale(draft, DT_I16, 1), 0);
    for (lstm_gate gate = INPUT_GATE; gate < GATE_COUNT; gate++)
        quantize_gate(draft, d, gate);
    if (projects)
        quantize_input(draft, &own[LSTM_PROJECTION_BIAS], DT_I32,
                       hidden_scale * tensor_scale(&own[LSTM_PROJECTION]), 0);
}

static void draft_direction(op_draft *draft, const direction *d, dtype weights)
{
    tensor *own = &draft->in[d->ports.weights], *states = &draft->in[d->ports.states];
    const dtype type = draft->in[0].dtype;
    /* That kernel has one set of parts. */
    const bool byte_gates = draft->def->variant == ONE_STEP && type == DT_I8 && draft_option(draft);
    const bool has_peepholes = !byte_gates && draft_option(draft);
    int64_t cells = 1 + (draft_size(draft) - 1) % MOST_CELLS;
    /* The kernels overrun their scratch memory if a projection widens. */
    int64_t outputs = draft_option(draft) ? rng_between(draft->rng, 1, cells) : cells;
    if (d->ports.weights == lstm_cell_kind.backward.weights) {
        const tensor *forward = &draft->in[lstm_cell_kind.forward.weights];
        cells = forward[LSTM_RECURRENT_WEIGHTS + OUTPUT_GATE].shape.dims[0];
        outputs = forward[LSTM_RECURRENT_WEIGHTS + OUTPUT_GATE].shape.dims[1];
    }
    const bool projects = byte_gates || outputs != cells;
    /* Among fewer cells, normalization magnifies rounding errors past any tolerance. */
    const bool has_norm =
        byte_gates || (draft->def->variant != BOTH_DIRECTIONS && cells > 3 && draft_option(draft));
    const double reach = 2 / sqrt((double)(outputs + d->depth));
    const shape list = {1, {cells}};
    const bool is_coupled = byte_gates || draft_option(draft);
    for (size_t gate = is_coupled ? FORGET_GATE : INPUT_GATE; gate < GATE_COUNT; gate++) {
        draft_reals(draft, &own[gate], weights, (shape){2, {cells, d->depth}}, reach);
        draft_reals(draft, &own[LSTM_RECURRENT_WEIGHTS + gate], weights,
                    (shape){2, {cells, outputs}}, reach);
        draft_reals(draft, &own[LSTM_BIASES + gate], DT_F32, list, 1);
        if (has_peepholes && gate != OUTPUT_GATE)
            draft_reals(draft, &own[LSTM_PEEPHOLES + gate], type == DT_F32 ? weights : DT_F32, list,
                        1);
        if (has_norm)
            draft_reals(draft, &draft->in[LSTM_NORM_PORT + gate], DT_F32, list, 1.5);
        if (d->aux_input)
            draft_reals(draft, &draft->in[d->ports.aux_weights + gate], weights,
                        (shape){2, {cells, d->aux_depth}}, reach);
    }
    if (projects)
        draft_reals(draft, &own[LSTM_PROJECTION], weights, (shape){2, {outputs, cells}}, reach);
    if (byte_gates || (projects && rng_one_in(draft->rng, 2)))
        draft_reals(draft, &own[LSTM_PROJECTION_BIAS], DT_F32, (shape){1, {outputs}}, 0.5);
    draft_reals(draft, &states[OUTPUT_STATE], DT_F32, (shape){2, {d->batches, outputs}}, 1);
    draft_reals(draft, &states[CELL_STATE], DT_F32, (shape){2, {d->batches, cells}},
                byte_gates ? 1 : 2);
    if (type != DT_F32)
        quantize_cell(draft, d, type, byte_gates);
}

void propose_lstm(op_draft *draft)
{
    draft_recurrence(draft, &lstm_cell_kind, draft_direction);
}
