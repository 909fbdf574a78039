/* The steps of RNN, GRU and LSTM. All values here are in the lane. */
#include <string.h>

#include "ops/core/cancel.h"
#include "ops/dialects/onnx/shared/gate_curves.h"
#include "ops/families/lanes.h"
#include "ops/families/shape_rules.h"
#include "ops/kernels/activation.h"
#include "ops/kernels/arithmetic.h"
#include "ops/kernels/scaled_curves.h"
#include "ops/kernels/transcendental.h"

enum { OUTPUT_Y, OUTPUT_H, OUTPUT_C };

/* The order of the gates in the weights. LSTM's peepholes are in that order too. */
enum { LSTM_INPUT, LSTM_OUTPUT, LSTM_FORGET, LSTM_CELL };
enum { GRU_UPDATE, GRU_RESET, GRU_HIDDEN };

/* The halves of the bias. */
enum { OF_W, OF_R };

/* One direction's pass over the sequence. */
typedef struct {
    op_ctx *ctx;
    const op_node *node;
    const recurrent_attrs *attrs;
    const recurrent_weights *weights;
    dtype lane;
    size_t steps, batch, hidden, gates, directions;
    size_t vector_bytes; /* of `hidden` values */

    size_t direction;
    const gate_curve *curves;
    const char *bias, *peepholes; /* this direction's, or NULL */
    char *from_input;             /* every gate's sum, for each row of X */
    char *from_state;             /* the gates' sums, for each batch item */
    char *h, *c;                  /* for each batch item; GRU keeps its reset state in `c` */
    char *spare;                  /* one vector */
} pass;

static char *vector_at(const pass *p, const void *vectors, size_t index)
{
    return (char *)vectors + index * p->vector_bytes;
}

static void add_to(const pass *p, void *sum, const void *term)
{
    KERNEL(p->ctx->isa, add)->on[p->lane](&(row){p->hidden, {sum, term}, sum});
}

static void set_product(const pass *p, void *product, const void *a, const void *b)
{
    KERNEL(p->ctx->isa, multiply)->on[p->lane](&(row){p->hidden, {a, b}, product});
}

static void set_curve(const pass *p, void *out, const gate_curve *curve, const void *in)
{
    curve->kernel->on[p->lane](&(row){p->hidden, {in}, out, &curve->args});
}

static void set_one_minus(const pass *p, void *out, const void *in)
{
    set_curve(p, out, &(gate_curve){KERNEL(p->ctx->isa, affine_curve), {-1, 1}}, in);
}

static const void *bias_of(const pass *p, size_t half, size_t gate)
{
    return vector_at(p, p->bias, half * p->gates + gate);
}

static void activate(const pass *p, void *sum, size_t curve)
{
    const clamp_args bounds = {-p->attrs->clip, p->attrs->clip};
    if (p->attrs->clip > 0)
        KERNEL(p->ctx->isa, clamp)->on[p->lane](&(row){p->hidden, {sum}, sum, &bounds});
    set_curve(p, sum, &p->curves[curve], sum);
}

/* Completes a gate's sum in `sums`, which has the input's share, and activates it. The terms come
 * in onnxruntime's order. `peep` may be NULL. */
static const void *finish_gate(const pass *p, char *sums, const char *from_state, const void *peep,
                               size_t gate, size_t curve)
{
    char *sum = vector_at(p, sums, gate);
    add_to(p, sum, vector_at(p, from_state, gate));
    if (peep)
        add_to(p, sum, peep);
    if (p->bias) {
        KERNEL(p->ctx->isa, add)
            ->on[p->lane](
                &(row){p->hidden, {bias_of(p, OF_W, gate), bias_of(p, OF_R, gate)}, p->spare});
        add_to(p, sum, p->spare);
    }
    activate(p, sum, curve);
    return sum;
}

static const void *finish_peeping_gate(const pass *p, char *sums, size_t item, size_t gate)
{
    if (p->peepholes)
        set_product(p, p->spare, vector_at(p, p->peepholes, gate), vector_at(p, p->c, item));
    return finish_gate(p, sums, vector_at(p, p->from_state, item * LSTM_GATES),
                       p->peepholes ? p->spare : NULL, gate, 0);
}

static void step_lstm(const pass *p, char *sums, size_t item)
{
    char *c = vector_at(p, p->c, item), *forget = vector_at(p, sums, LSTM_FORGET);
    const void *input = finish_peeping_gate(p, sums, item, LSTM_INPUT);
    if (p->attrs->input_forget)
        set_one_minus(p, forget, input);
    else
        finish_peeping_gate(p, sums, item, LSTM_FORGET);
    const char *from_state = vector_at(p, p->from_state, item * LSTM_GATES);
    const void *candidate = finish_gate(p, sums, from_state, NULL, LSTM_CELL, 1);
    set_product(p, p->spare, input, candidate);
    set_product(p, c, c, forget);
    add_to(p, c, p->spare);
    const void *output = finish_peeping_gate(p, sums, item, LSTM_OUTPUT);
    set_curve(p, p->spare, &p->curves[2], c);
    set_product(p, vector_at(p, p->h, item), output, p->spare);
}

/* GRU's step has two halves, since the product with the reset state may come between. */
static void open_gru_gates(const pass *p, char *sums, size_t item)
{
    const size_t multiplied = p->attrs->linear_before_reset ? GRU_GATES : GRU_HIDDEN;
    const char *from_state = vector_at(p, p->from_state, item * multiplied);
    finish_gate(p, sums, from_state, NULL, GRU_UPDATE, 0);
    const void *reset = finish_gate(p, sums, from_state, NULL, GRU_RESET, 0);
    set_product(p, vector_at(p, p->c, item), reset, vector_at(p, p->h, item));
}

static void update_gru_state(const pass *p, char *sums, size_t item)
{
    const bool resets_last = p->attrs->linear_before_reset;
    char *from_state =
        vector_at(p, p->from_state, resets_last ? item * GRU_GATES + GRU_HIDDEN : item);
    char *candidate = vector_at(p, sums, GRU_HIDDEN), *h = vector_at(p, p->h, item);
    if (p->bias)
        add_to(p, from_state, bias_of(p, OF_R, GRU_HIDDEN));
    if (resets_last)
        set_product(p, from_state, from_state, vector_at(p, sums, GRU_RESET));
    add_to(p, candidate, from_state);
    if (p->bias)
        add_to(p, candidate, bias_of(p, OF_W, GRU_HIDDEN));
    activate(p, candidate, 1);
    const char *update = vector_at(p, sums, GRU_UPDATE);
    set_one_minus(p, p->spare, update);
    set_product(p, candidate, candidate, p->spare);
    set_product(p, h, h, update);
    add_to(p, h, candidate);
}

static void step_rnn(const pass *p, char *sums, size_t item)
{
    const void *h = finish_gate(p, sums, vector_at(p, p->from_state, item), NULL, 0, 0);
    memcpy(vector_at(p, p->h, item), h, p->vector_bytes);
}

static size_t length_of(const pass *p, size_t item)
{
    const tensor *lengths = &p->node->in[RECURRENT_LENGTHS];
    return tensor_is_present(lengths) ? (size_t)tensor_integer(lengths, item) : p->steps;
}

/* Going backwards, each item starts at its own last element. */
static size_t time_of(const pass *p, size_t item, size_t step)
{
    const bool is_backwards = p->direction == 1 || p->attrs->direction == RECURRENT_REVERSE;
    return is_backwards ? length_of(p, item) - 1 - step : step;
}

static bool for_running_items(const pass *p, size_t step,
                              void (*update)(const pass *p, char *sums, size_t item))
{
    pacer pace = {p->ctx};
    for (size_t item = 0; item < p->batch && keep_going(&pace, p->hidden); item++) {
        if (step >= length_of(p, item))
            continue;
        const size_t time = time_of(p, item, step);
        const size_t row = p->attrs->layout ? item * p->steps + time : time * p->batch + item;
        update(p, vector_at(p, p->from_input, row * p->gates), item);
    }
    return ctx_check_time(p->ctx);
}

static bool multiply(const pass *p, recurrent_product which, const void *rows, void *sums)
{
    return p->weights->multiply(p->ctx, p->node, p->weights->state, p->direction, which, rows,
                                sums);
}

static bool take_step(const pass *p, size_t step)
{
    if (!multiply(p, PRODUCT_OF_STATE, p->h, p->from_state))
        return false;
    if (p->gates != GRU_GATES)
        return for_running_items(p, step, p->gates == LSTM_GATES ? step_lstm : step_rnn);
    return for_running_items(p, step, open_gru_gates) &&
           (p->attrs->linear_before_reset ||
            multiply(p, PRODUCT_OF_RESET_STATE, p->c, p->from_state)) &&
           for_running_items(p, step, update_gru_state);
}

static void *vector_in(const pass *p, const tensor *t, size_t index)
{
    return (char *)t->data + index * p->hidden * dtype_size(t->dtype);
}

/* Stores zeros if `vector` is NULL. */
static void store_vector(const pass *p, const tensor *t, size_t index, const void *vector)
{
    if (vector)
        lane_convert(p->ctx->isa, p->lane, t->dtype, p->hidden, vector, vector_in(p, t, index));
    else
        memset(vector_in(p, t, index), 0, p->hidden * dtype_size(t->dtype));
}

static void store_step(const pass *p, size_t step)
{
    for (size_t item = 0; item < p->batch; item++) {
        const bool is_running = step < length_of(p, item);
        const size_t time = is_running ? time_of(p, item, step) : step;
        const size_t index = p->attrs->layout
                                 ? (item * p->steps + time) * p->directions + p->direction
                                 : (time * p->directions + p->direction) * p->batch + item;
        store_vector(p, &p->node->out[OUTPUT_Y], index,
                     is_running ? vector_at(p, p->h, item) : NULL);
    }
}

static size_t state_index(const pass *p, size_t item)
{
    return p->attrs->layout ? item * p->directions + p->direction : p->direction * p->batch + item;
}

static void load_state(const pass *p, size_t port, char *state)
{
    const tensor *initial = &p->node->in[port];
    memset(state, 0, p->batch * p->vector_bytes);
    for (size_t item = 0; tensor_is_present(initial) && item < p->batch; item++)
        lane_convert(p->ctx->isa, initial->dtype, p->lane, p->hidden,
                     vector_in(p, initial, state_index(p, item)), vector_at(p, state, item));
}

static void store_state(const pass *p, size_t output, const char *state)
{
    for (size_t item = 0; output < p->node->output_count && item < p->batch; item++)
        store_vector(p, &p->node->out[output], state_index(p, item),
                     length_of(p, item) > 0 ? vector_at(p, state, item) : NULL);
}

/* This direction's `count` vectors of an input, or NULL if that is left out. */
static bool load_vectors(const pass *p, size_t port, size_t count, const char **vectors)
{
    *vectors = NULL;
    if (!tensor_is_present(&p->node->in[port]))
        return true;
    const void *all = lane_input(p->ctx, &p->node->in[port], p->lane);
    *vectors = all ? vector_at(p, all, p->direction * count) : NULL;
    return all != NULL;
}

static bool run_direction(pass *p, const void *x)
{
    const bool is_lstm = p->gates == LSTM_GATES;
    if (!load_vectors(p, RECURRENT_BIAS, 2 * p->gates, &p->bias) ||
        (is_lstm && !load_vectors(p, RECURRENT_PEEPHOLES, LSTM_CELL, &p->peepholes)) ||
        !multiply(p, PRODUCT_OF_INPUT, x, p->from_input))
        return false;
    load_state(p, RECURRENT_INITIAL_H, p->h);
    if (is_lstm)
        load_state(p, RECURRENT_INITIAL_C, p->c);
    for (size_t step = 0; step < p->steps; step++) {
        if (!take_step(p, step))
            return false;
        store_step(p, step);
    }
    store_state(p, OUTPUT_H, p->h);
    store_state(p, OUTPUT_C, p->c);
    return true;
}

static void replace_curves(isa set, const recurrent_weights *weights, gate_curve *curves)
{
    for (gate_curve *curve = curves; curve < curves + MOST_GATE_CURVES; curve++) {
        if (weights->sigmoid && curve->kernel == KERNEL(set, sigmoid))
            curve->kernel = weights->sigmoid;
        if (weights->tanh && curve->kernel == KERNEL(set, hyperbolic_tangent))
            curve->kernel = weights->tanh;
    }
}

bool run_recurrent(op_ctx *ctx, const op_node *node, const recurrent_sizes *s,
                   const recurrent_weights *weights)
{
    const dtype lane = float_lane(node->in[RECURRENT_X].dtype);
    pass p = {.ctx = ctx,
              .node = node,
              .attrs = node->attrs,
              .weights = weights,
              .lane = lane,
              .steps = (size_t)s->steps,
              .batch = (size_t)s->batch,
              .hidden = (size_t)s->hidden,
              .gates = (size_t)s->gates,
              .directions = (size_t)s->directions,
              .vector_bytes = (size_t)s->hidden * dtype_size(lane)};
    gate_curve curves[MOST_GATE_CURVES] = {0};
    const void *x = lane_input(ctx, &node->in[RECURRENT_X], lane);
    p.from_input = ctx_alloc(ctx, p.steps * p.batch, p.gates * p.vector_bytes);
    p.from_state = ctx_alloc(ctx, p.batch, p.gates * p.vector_bytes);
    p.h = ctx_alloc(ctx, p.batch, p.vector_bytes);
    p.c = ctx_zeroed(ctx, p.batch, p.vector_bytes);
    p.spare = ctx_alloc(ctx, 1, p.vector_bytes);
    if (!x || !p.from_input || !p.from_state || !p.h || !p.c || !p.spare ||
        !require_integers_within(ctx, &node->in[RECURRENT_LENGTHS], 0, s->steps) ||
        !read_gate_curves(ctx, node, s, curves))
        return false;
    replace_curves(ctx->isa, weights, curves);
    for (; p.direction < p.directions; p.direction++) {
        p.curves = curves + p.direction * gate_curve_count(s->gates);
        if (!run_direction(&p, x))
            return false;
    }
    return true;
}
