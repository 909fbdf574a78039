/* One step of an LSTM on codes. Its gates and cell state have 16 bits. */
#include "ops/dialects/tflite/shared/gemmlowp16.h"
#include "ops/dialects/tflite/shared/lstm.h"
#include "ops/families/formula.h"
#include "ops/quant/gemmlowp.h"
#include "ops/quant/wide.h"

enum {
    GATE_EXPONENT = -12, /* of a gate's scale as it enters its curve */
    NORM_BITS = 10,      /* layer normalization keeps so many more */
    VARIANCE_GUARD = 10000,
};

/* Codes times a matrix, and what rescales the sums. */
typedef struct {
    inner_sums sums;
    rescaler rescaler;
} code_product;

typedef struct {
    code_product from_input, from_state;
    rescaler peephole, norm;
} integer_gate;

typedef struct {
    lstm_layout layout;
    integer_lstm_rules rules;
    int cell_exponent;
    integer_gate gates[GATE_COUNT];
    bool has_projection;
    code_product projection;
    code_range hidden_range, output_range;
} integer_cell;

static const char *const gate_names[] = {"input_gate", "forget_gate", "cell_gate", "output_gate"};

/* `codes` gives the datatype and quantization of what is multiplied. */
static bool plan_product(op_ctx *ctx, const op_node *node, const integer_cell *cell, size_t port,
                         const tensor *codes, float result_scale, code_product *p)
{
    const bool is_wide = codes->dtype == DT_I16;
    const contraction c = rows_by_weights(node, port, cell->layout.batches);
    p->rescaler = own_rescaler(node, cell->rules.precision, tensor_scale(&node->in[port]),
                               tensor_scale(codes), result_scale);
    if (is_wide)
        p->rescaler = wide_rescaler_for(&node->arithmetic, p->rescaler.real);
    return inner_sums_plan(ctx, node, &c, codes->dtype, tensor_zero_point(codes),
                           is_wide ? DT_I64 : DT_I32, &p->sums);
}

static bool plan_gate(op_ctx *ctx, const op_node *node, const direction *d, integer_cell *cell,
                      lstm_gate gate)
{
    const recurrent_attrs *attrs = node->attrs;
    const size_t first = d->ports.weights;
    const tensor *peephole = lstm_peephole(node, first, gate), *norm = lstm_norm(node, gate);
    const float scale =
        norm ? (float)attrs->intermediate_scales.values[gate] : ldexpf(1, GATE_EXPONENT);
    integer_gate *g = &cell->gates[gate];
    if (peephole)
        g->peephole = own_rescaler(node, cell->rules.precision, ldexpf(1, cell->cell_exponent),
                                   tensor_scale(peephole), scale);
    if (norm)
        g->norm = own_rescaler(node, RATIO_DOUBLE, tensor_scale(norm), 1, ldexpf(1, GATE_EXPONENT));
    return plan_product(ctx, node, cell, first + LSTM_INPUT_WEIGHTS + gate, d->input, scale,
                        &g->from_input) &&
           plan_product(ctx, node, cell, first + LSTM_RECURRENT_WEIGHTS + gate,
                        &node->in[d->ports.states + OUTPUT_STATE], scale, &g->from_state);
}

static code_range whole_range(dtype type, int32_t zero_point)
{
    return (code_range){zero_point, (int32_t)dtype_min(type), (int32_t)dtype_max(type), type};
}

/* The kernel negates the zero point of the codes that it projects, and both its uses agree. */
static bool plan_projection(op_ctx *ctx, const op_node *node, const direction *d,
                            integer_cell *cell)
{
    const recurrent_attrs *attrs = node->attrs;
    const tensor *state = &node->in[d->ports.states + OUTPUT_STATE];
    const int64_t zero_point = -cell->rules.hidden_zero_point;
    const double *scale = &attrs->intermediate_scales.values[HIDDEN_INTERMEDIATE];
    const tensor hidden = {.dtype = DT_I8, .quant = {1, .scales = scale, &zero_point}};
    cell->hidden_range = whole_range(DT_I8, (int32_t)zero_point);
    cell->output_range = whole_range(DT_I8, tensor_zero_point(state));
    const int32_t limit = (int32_t)fminf(attrs->proj_clip / tensor_scale(node->out), INT8_MAX);
    if (limit > 0) {
        cell->output_range.min = -limit;
        cell->output_range.max = limit;
    }
    return plan_product(ctx, node, cell, d->ports.weights + LSTM_PROJECTION, &hidden,
                        tensor_scale(state), &cell->projection);
}

static bool check_peepholes(op_ctx *ctx, const op_node *node, const lstm_layout *l)
{
    const tensor *peephole = lstm_peephole(node, l->first_port, OUTPUT_GATE);
    return !peephole || l->outputs <= l->cells ||
           fail_key(ctx, ERR_UNSUPPORTED, peephole->path, "shape",
                    "with %zu outputs from %zu cells, the kernel reads past the end of %s; give no "
                    "more outputs than cells",
                    l->outputs, l->cells, peephole->name);
}

static const void *plan_cell(op_ctx *ctx, const op_node *node, const direction *d,
                             const void *rules)
{
    integer_cell *cell = ctx_zeroed(ctx, 1, sizeof *cell);
    if (!cell || !find_cell_exponent(ctx, node, &cell->cell_exponent))
        return NULL;
    cell->layout = lstm_layout_of(node, d);
    cell->rules = *(const integer_lstm_rules *)rules;
    cell->has_projection = tensor_is_present(&node->in[d->ports.weights + LSTM_PROJECTION]);
    cell->hidden_range = whole_range(d->input->dtype, cell->rules.hidden_zero_point);
    bool done = check_peepholes(ctx, node, &cell->layout) &&
                (!cell->has_projection || plan_projection(ctx, node, d, cell));
    for (lstm_gate gate = cell->layout.has_input_gate ? INPUT_GATE : FORGET_GATE;
         done && gate < GATE_COUNT; gate++)
        done = plan_gate(ctx, node, d, cell, gate);
    return done ? cell : NULL;
}

/* One step in the making. */
typedef struct {
    op_ctx *ctx;
    const op_node *node;
    const integer_cell *cell;
    const step_rows *rows;
} step_job;

/* The trace, if element `index` of the cells is the one behind the traced output. */
static op_trace *cell_trace(const step_job *job, size_t index)
{
    return !job->cell->has_projection && index == job->rows->traced ? job->rows->trace : NULL;
}

/* The vector loops send ties upward in both roundings. A case's own rounding holds there too. */
static rescaler rescaler_at(const step_job *job, rescaler r, vector_blocks blocks, size_t position)
{
    if (in_vector_block(blocks, position) && job->node->arithmetic.rounding == ROUND_NATIVE)
        r.rounding = ROUND_DOUBLE_UP;
    return r;
}

/* How many sequences the kernel steps at once. */
static size_t batches_together(const step_job *job)
{
    const recurrent_attrs *attrs = job->node->attrs;
    const bool takes_whole_batch = attrs->time_major || job->node->def->variant == ONE_STEP;
    return takes_whole_batch ? job->cell->layout.batches : 1;
}

/* The rescaled sums, each with its bias if `bias` is present. NULL on failure. */
static int32_t *rescaled_product(const step_job *job, const code_product *p, const void *codes,
                                 const tensor *bias, const char *label)
{
    const dtype type = p->sums.sums.dtype;
    const size_t count = tensor_count(&p->sums.sums), units = count / job->cell->layout.batches;
    const bool is_projection = p == &job->cell->projection;
    const bool is_traced = job->cell->has_projection == is_projection;
    const vector_blocks blocks = {batches_together(job) * units,
                                  is_projection ? job->cell->rules.projection_block : 0};
    void *sums = ctx_alloc(job->ctx, count, dtype_size(type));
    int32_t *values = ctx_alloc(job->ctx, count, sizeof *values);
    if (!sums || !values || !inner_sums_run(job->ctx, job->node, &p->sums, codes, sums))
        return NULL;
    for (size_t i = 0, unit = 0; i < count; i++, unit = unit + 1 < units ? unit + 1 : 0) {
        op_trace *trace = is_traced && i == job->rows->traced ? job->rows->trace : NULL;
        const uint64_t addend = bias && bias->data ? (uint64_t)tensor_integer(bias, unit) : 0;
        const uint64_t bits = (uint64_t)element_integer(type, sums, i) + addend;
        const int64_t sum = type == DT_I64 ? (int64_t)bits : (int32_t)(uint32_t)bits;
        trace_integer(trace, label, sum, "the sum of products with %s%s",
                      job->node->in[p->sums.weights_port].name, addend ? ", plus the bias" : "");
        const rescaler r = rescaler_at(job, p->rescaler, blocks, i);
        values[i] = rescale_wide(&r, sum, label, trace);
    }
    return values;
}

/* The kernel takes the peepholes to be as many as the outputs. So after a narrower projection it
 * pairs them with other cells, and leaves the last cells without. */
static void add_peepholes(const step_job *job, const tensor *weights, const rescaler *r,
                          int32_t *values)
{
    const lstm_layout *l = &job->cell->layout;
    const size_t together = batches_together(job);
    const vector_blocks blocks = {l->outputs, job->cell->rules.peephole_block};
    const int16_t *state = job->rows->states[CELL_STATE], *factors = weights->data;
    for (size_t start = 0; start < l->batches * l->cells; start += together * l->cells) {
        for (size_t i = 0; i < together * l->outputs; i++) {
            const size_t at = start + i;
            const int32_t product = factors[i % l->outputs] * state[at];
            const rescaler here = rescaler_at(job, *r, blocks, i);
            values[at] = saturate_i16((int64_t)values[at] +
                                      rescale(&here, product, "peephole", cell_trace(job, at)));
        }
    }
}

static rescaler inverse_deviation(const op_node *node, int32_t variance)
{
    enum { LARGEST_ARGUMENT = (1 << 29) - 1 };
    int quarterings = 0, shift;
    for (; variance > LARGEST_ARGUMENT; quarterings++)
        variance /= 4;
    const int32_t multiplier = fixed_inverse_sqrt(variance, &shift);
    return rescaler_from(&node->arithmetic, ROUND_DOUBLE, multiplier, -shift - quarterings);
}

/* The vector loop adds four squares at a time in 32 bits, which can wrap. */
static int64_t sum_of_squares(const int32_t *values, size_t count, bool has_vector_loop)
{
    enum { LANES = 4, BLOCK = 8 };
    const size_t in_vectors = has_vector_loop ? count - count % BLOCK : 0;
    int64_t sum = 0;
    for (size_t first = 0; first < in_vectors; first += LANES) {
        uint32_t part = 0;
        for (size_t i = first; i < first + LANES; i++)
            part += (uint32_t)(values[i] * values[i]);
        sum += (int32_t)part;
    }
    for (size_t i = in_vectors; i < count; i++)
        sum += (int64_t)values[i] * values[i];
    return sum;
}

/* normal * gain + bias, without the bits that normalization added. */
static int32_t weigh(int64_t normal, int16_t gain, int32_t bias, bool is_in_vector)
{
    const int64_t weighted = normal * gain + bias;
    if (is_in_vector)
        return (int32_t)(uint32_t)shift_right(weighted, NORM_BITS, ROUND_HALF_UP);
    return (int32_t)shift_right((int32_t)(uint32_t)weighted, NORM_BITS, ROUND_HALF_AWAY);
}

static void normalize_row(const step_job *job, lstm_gate gate, size_t start, int32_t *values)
{
    const lstm_layout *l = &job->cell->layout;
    const tensor *norm = lstm_norm(job->node, gate);
    const int16_t *gains = norm->data;
    const int32_t *biases = job->node->in[l->first_port + LSTM_BIASES + gate].data;
    const int64_t count = (int64_t)l->cells, unit = 1 << NORM_BITS;
    const vector_blocks blocks = {l->cells, job->cell->rules.norm_block};
    const int64_t squares = sum_of_squares(values + start, l->cells, blocks.size > 0);
    int64_t sum = 0;
    for (size_t i = start; i < start + l->cells; i++)
        sum += values[i];
    /* The quotient by `count` is exact only for a power of two, as in the kernel. */
    const int64_t mean = sum * unit / count;
    int64_t variance = (squares * (unit * unit / count) - mean * mean) / (unit * unit);
    if (variance < 1)
        variance = (int64_t)fminf(fmaxf(1, VARIANCE_GUARD * tensor_scale(norm)), 0x1p30f);
    const rescaler inverse = inverse_deviation(job->node, (int32_t)variance);
    for (size_t i = 0; i < l->cells; i++) {
        op_trace *trace = cell_trace(job, start + i);
        trace_integer(trace, "variance", variance, "of the gate's row, for layer normalization");
        const int32_t centred = (int32_t)(unit * values[start + i] - mean);
        const rescaler to_normal = rescaler_at(job, inverse, blocks, i);
        const rescaler to_gate = rescaler_at(job, job->cell->gates[gate].norm, blocks, i);
        const int64_t normal = rescale(&to_normal, centred, "centred", trace);
        const int32_t weighted = weigh(normal, gains[i], biases[i], in_vector_block(blocks, i));
        values[start + i] = saturate_i16(rescale(&to_gate, weighted, "normalized", trace));
    }
}

/* [batch, cells], with 15 fractional bits; NULL on failure. */
static int32_t *compute_gate(const step_job *job, lstm_gate gate)
{
    const integer_cell *cell = job->cell;
    const lstm_layout *l = &cell->layout;
    const integer_gate *g = &cell->gates[gate];
    const tensor *peephole = lstm_peephole(job->node, l->first_port, gate);
    const bool has_norm = lstm_norm(job->node, gate) != NULL;
    const tensor *bias = has_norm ? NULL : &job->node->in[l->first_port + LSTM_BIASES + gate];
    const size_t count = l->batches * l->cells;
    int32_t *values = rescaled_product(job, &g->from_input, job->rows->input, bias, "from_input");
    const int32_t *recurrent =
        values ? rescaled_product(job, &g->from_state, job->rows->states[OUTPUT_STATE], NULL,
                                  "from_state")
               : NULL;
    if (!recurrent)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        const int64_t addend =
            cell->rules.clamps_recurrent_product ? saturate_i16(recurrent[i]) : recurrent[i];
        values[i] = saturate_i16(saturate_i16(values[i]) + addend);
    }
    if (peephole)
        add_peepholes(job, peephole, &g->peephole, values);
    for (size_t start = 0; has_norm && start < count; start += l->cells)
        normalize_row(job, gate, start, values);
    for (size_t i = 0; i < count; i++) {
        const int32_t x = values[i];
        values[i] =
            gate == CELL_GATE ? cell->rules.tanh(x, GATE_EXPONENT) : cell->rules.logistic(x);
        trace_integer(cell_trace(job, i), gate_names[gate], values[i], "32768 * %s(%d / 4096)",
                      gate == CELL_GATE ? "tanh" : "logistic", x);
    }
    return values;
}

static bool update_cell_state(const step_job *job)
{
    const lstm_layout *l = &job->cell->layout;
    const integer_lstm_rules *rules = &job->cell->rules;
    const int32_t *forget = compute_gate(job, FORGET_GATE);
    const int32_t *news = forget ? compute_gate(job, CELL_GATE) : NULL;
    const int32_t *input = news && l->has_input_gate ? compute_gate(job, INPUT_GATE) : NULL;
    if (!news || (l->has_input_gate && !input))
        return false;
    int16_t *state = job->rows->states[CELL_STATE];
    const int32_t limit = rules->cell_limit;
    for (size_t i = 0; i < l->batches * l->cells; i++) {
        op_trace *trace = cell_trace(job, i);
        const int32_t opening = input ? input[i] : INT16_MAX - forget[i];
        const int32_t kept = rescale(&rules->kept, forget[i] * state[i], "kept", trace);
        const int32_t admitted = rescale(&rules->admitted, opening * news[i], "admitted", trace);
        const int32_t sum = saturate_i16(saturate_i16(kept) + saturate_i16(admitted));
        state[i] = (int16_t)(limit < 0 ? sum : sum > limit ? limit : sum < -limit ? -limit : sum);
        trace_integer(trace, "cell_state", state[i],
                      "forget gate * cell state + input gate * cell gate, clipped");
    }
    return true;
}

static bool project(const step_job *job, const void *hidden)
{
    const integer_cell *cell = job->cell;
    const tensor *bias = &job->node->in[cell->layout.first_port + LSTM_PROJECTION_BIAS];
    const int32_t *values = rescaled_product(job, &cell->projection, hidden, bias, "projected");
    int8_t *output = job->rows->states[OUTPUT_STATE];
    for (size_t i = 0; values && i < cell->layout.batches * cell->layout.outputs; i++)
        output[i] = (int8_t)code_from(&cell->output_range, values[i],
                                      i == job->rows->traced ? job->rows->trace : NULL);
    return values != NULL;
}

static bool step(op_ctx *ctx, const op_node *node, const void *state, const step_rows *rows)
{
    const integer_cell *cell = state;
    const step_job job = {ctx, node, cell, rows};
    const size_t count = cell->layout.batches * cell->layout.cells;
    const int32_t *gate = update_cell_state(&job) ? compute_gate(&job, OUTPUT_GATE) : NULL;
    void *hidden = cell->has_projection ? ctx_alloc(ctx, count, 1) : rows->states[OUTPUT_STATE];
    if (!gate || !hidden)
        return false;
    const int16_t *cell_state = rows->states[CELL_STATE];
    for (size_t i = 0; i < count; i++) {
        op_trace *trace = cell_trace(&job, i);
        const int32_t product = gate[i] * cell->rules.tanh(cell_state[i], cell->cell_exponent);
        trace_integer(trace, "hidden", product, "output gate * 32768 * tanh(cell state)");
        const int32_t value = rescale(&cell->rules.hidden, product, "hidden", trace);
        element_set_bits(cell->hidden_range.dtype, hidden, i,
                         (uint64_t)code_from(&cell->hidden_range, value, trace));
    }
    return !cell->has_projection || project(&job, hidden);
}

bool integer_lstm_plan(op_ctx *ctx, const op_node *node, op_plan *plan,
                       const integer_lstm_rules *rules)
{
    return recurrence_plan(ctx, node, plan, &lstm_cell_kind,
                           &(cell_arithmetic){plan_cell, rules, step, .traces = true});
}
