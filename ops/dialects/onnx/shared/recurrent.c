/* The shapes of the recurrent operators, and their float weights. */
#include "ops/dialects/onnx/shared/gate_curves.h"
#include "ops/families/lanes.h"
#include "ops/families/matrix_product.h"
#include "ops/families/shape_rules.h"

static shape state_shape(const recurrent_attrs *a, const recurrent_sizes *s)
{
    return a->layout ? SHAPE_OF(s->batch, s->directions, s->hidden)
                     : SHAPE_OF(s->directions, s->batch, s->hidden);
}

static shape weights_shape(const recurrent_sizes *s, int64_t depth, bool is_transposed)
{
    const int64_t width = size_product(s->gates, s->hidden);
    return is_transposed ? SHAPE_OF(s->directions, depth, width)
                         : SHAPE_OF(s->directions, width, depth);
}

static bool check_optional_inputs(op_ctx *ctx, const op_node *node, const recurrent_sizes *s)
{
    const tensor *in = node->in;
    const shape state = state_shape(node->attrs, s);
    const char *state_axes = "a state for each direction and batch item";
    if (!require_shaped(ctx, &in[RECURRENT_BIAS],
                        SHAPE_OF(s->directions, size_product(2 * s->gates, s->hidden)),
                        "[directions, 2 * gates * hidden size]") ||
        !require_shaped(ctx, &in[RECURRENT_LENGTHS], SHAPE_OF(s->batch), "[batch]") ||
        !require_shaped(ctx, &in[RECURRENT_INITIAL_H], state, state_axes))
        return false;
    return s->gates != LSTM_GATES ||
           (require_shaped(ctx, &in[RECURRENT_INITIAL_C], state, state_axes) &&
            require_shaped(ctx, &in[RECURRENT_PEEPHOLES],
                           SHAPE_OF(s->directions, size_product(3, s->hidden)),
                           "[directions, 3 * hidden size]"));
}

bool read_recurrent_sizes(op_ctx *ctx, const op_node *node, bool transposes_weights,
                          recurrent_sizes *s)
{
    const recurrent_attrs *a = node->attrs;
    const tensor *x = &node->in[RECURRENT_X], *r = &node->in[RECURRENT_R];
    if (!require_rank_between(ctx, x, 3, 3) || !require_rank_between(ctx, r, 3, 3))
        return false;
    *s = (recurrent_sizes){.steps = size_on(x, a->layout ? 1 : 0),
                           .batch = size_on(x, a->layout ? 0 : 1),
                           .input = size_on(x, 2),
                           .hidden = a->hidden_size > 0 ? a->hidden_size
                                                        : size_on(r, transposes_weights ? 1 : 2),
                           .directions = a->direction == RECURRENT_BOTH_WAYS ? 2 : 1,
                           .gates = node->def->variant};
    if (node_has_attr(node, "clip") && a->clip <= 0)
        return fail_attribute(ctx, "clip", "clip is %g; give a number above 0, or leave it out",
                              (double)a->clip);
    gate_curve curves[MOST_GATE_CURVES];
    return require_shaped(ctx, &node->in[RECURRENT_W],
                          weights_shape(s, s->input, transposes_weights),
                          "for each direction, the gates' weights on the input") &&
           require_shaped(ctx, r, weights_shape(s, s->hidden, transposes_weights),
                          "for each direction, the gates' weights on the state") &&
           check_optional_inputs(ctx, node, s) && read_gate_curves(ctx, node, s, curves);
}

bool infer_recurrent_outputs(op_ctx *ctx, op_node *node, const recurrent_sizes *s)
{
    /* A step costs this much however small it is. */
    enum { WORK_PER_STEP = 64 };
    const recurrent_attrs *a = node->attrs;
    node->out[0].shape = a->layout ? SHAPE_OF(s->batch, s->steps, s->directions, s->hidden)
                                   : SHAPE_OF(s->steps, s->directions, s->batch, s->hidden);
    for (size_t i = 1; i < node->output_count; i++)
        node->out[i].shape = state_shape(a, s);
    const double depth = fabs((double)s->input) + fabs((double)s->hidden);
    node->work = (double)tensor_count(&node->out[0]) * ((double)s->gates * depth + WORK_PER_STEP);
    const dtype type = node->in[RECURRENT_X].dtype;
    if (type == DT_F64)
        node->tolerance = (op_tolerance)WITHIN(1e-12, 1e-13);
    else if (type != DT_F32)
        node->tolerance.atol = node->tolerance.rtol = sum_tolerance(type).rtol;
    return true;
}

bool onnx_infer_recurrent(op_ctx *ctx, op_node *node)
{
    recurrent_sizes s;
    return read_recurrent_sizes(ctx, node, false, &s) && infer_recurrent_outputs(ctx, node, &s);
}

typedef struct {
    recurrent_sizes sizes;
    bool is_packed;
    matrix_product products[2][RECURRENT_PRODUCTS]; /* by direction */
} float_weights;

static bool pack_direction(op_ctx *ctx, const op_node *node, const recurrent_sizes *s,
                           size_t direction, matrix_product products[RECURRENT_PRODUCTS])
{
    const tensor *w = &node->in[RECURRENT_W], *r = &node->in[RECURRENT_R];
    const dtype lane = float_lane(w->dtype);
    const size_t batch = (size_t)s->batch, input = (size_t)s->input, hidden = (size_t)s->hidden;
    const size_t width = (size_t)s->gates * hidden;
    const bool resets_first =
        s->gates == GRU_GATES && !((const recurrent_attrs *)node->attrs)->linear_before_reset;
    const size_t early = resets_first ? width - hidden : width;
    const matrix_sizes of_input = {lane, 1, (size_t)s->steps * batch, input, width, true};
    const matrix_sizes of_state = {lane, 1, batch, hidden, early, true};
    const matrix_sizes of_reset_state = {lane, 1, batch, hidden, width - early, true};
    return matrix_product_plan(ctx, node, &of_input, w, direction * width * input,
                               &products[PRODUCT_OF_INPUT]) &&
           matrix_product_plan(ctx, node, &of_state, r, direction * width * hidden,
                               &products[PRODUCT_OF_STATE]) &&
           matrix_product_plan(ctx, node, &of_reset_state, r, (direction * width + early) * hidden,
                               &products[PRODUCT_OF_RESET_STATE]);
}

static bool pack(op_ctx *ctx, const op_node *node, float_weights *weights)
{
    const recurrent_sizes *s = &weights->sizes;
    for (size_t direction = 0; direction < (size_t)s->directions; direction++)
        if (!pack_direction(ctx, node, s, direction, weights->products[direction]))
            return false;
    return weights->is_packed = true;
}

static bool multiply(op_ctx *ctx, const op_node *node, const void *state, size_t direction,
                     recurrent_product which, const void *rows, void *sums)
{
    const float_weights *weights = state;
    return matrix_product_run(ctx, node, &weights->products[direction][which], rows, sums);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const float_weights *weights = state;
    if (!weights->is_packed) {
        float_weights *own = ctx_copy(ctx, weights, sizeof *own);
        if (!own || !pack(ctx, node, own))
            return false;
        weights = own;
    }
    return run_recurrent(ctx, node, &weights->sizes, &(recurrent_weights){multiply, weights});
}

bool onnx_prepare_recurrent(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    float_weights *weights = ctx_zeroed(ctx, 1, sizeof *weights);
    *plan = (op_plan){weights, execute};
    if (!weights || !read_recurrent_sizes(ctx, node, false, &weights->sizes))
        return false;
    const bool are_constant = node->in[RECURRENT_W].data && node->in[RECURRENT_R].data;
    return !are_constant || pack(ctx, node, weights);
}

/* Bounded curves, so that the state stays within the tolerance's reach. */
static void propose_activations(op_draft *draft, const recurrent_sizes *s)
{
    static const char *const gates[] = {"Sigmoid", "HardSigmoid"};
    static const char *const others[] = {"Tanh", "Softsign", "Relu", "LeakyRelu", "Elu"};
    const size_t each = gate_curve_count(s->gates);
    phrase names = {0};
    for (size_t i = 0; i < each * (size_t)s->directions; i++) {
        const bool is_gate = each > 1 && i % each == 0;
        const size_t drawn = rng_next(draft->rng) % (is_gate ? COUNT_OF(gates) : COUNT_OF(others));
        phrase_add(&names, "%s%s", i > 0 ? "," : "", is_gate ? gates[drawn] : others[drawn]);
    }
    draft_set_text(draft, "activations", ctx_printf(draft->ctx, "%s", names.text));
    if (rng_one_in(draft->rng, 2))
        draft_set_text(draft, "activation_alpha", "0.25,0.5");
}

void onnx_propose_recurrent(op_draft *draft)
{
    if (!rng_one_in(draft->rng, 4))
        draft_unset(draft, "layout");
    const recurrent_attrs *a = draft_attrs(draft);
    if (!a)
        return;
    recurrent_sizes s = {.directions = a->direction == RECURRENT_BOTH_WAYS ? 2 : 1,
                         .gates = draft->def->variant};
    s.steps = draft_small_size(draft, 5);
    s.batch = draft_small_size(draft, 3);
    s.input = draft_size(draft);
    s.hidden = draft_small_size(draft, 9);
    draft_set_int(draft, "hidden_size", s.hidden);
    const shape x =
        a->layout ? SHAPE_OF(s.batch, s.steps, s.input) : SHAPE_OF(s.steps, s.batch, s.input);
    draft_input(draft, RECURRENT_X, x, -1, 1);
    draft_input(draft, RECURRENT_W, weights_shape(&s, s.input, false), -0.5, 0.5);
    draft_input(draft, RECURRENT_R, weights_shape(&s, s.hidden, false), -0.5, 0.5);
    draft_input(draft, RECURRENT_BIAS, SHAPE_OF(s.directions, 2 * s.gates * s.hidden), -1, 1);
    draft_input(draft, RECURRENT_LENGTHS, SHAPE_OF(s.batch), 0, (double)s.steps);
    draft_input(draft, RECURRENT_INITIAL_H, state_shape(a, &s), -1, 1);
    draft_input(draft, RECURRENT_INITIAL_C, state_shape(a, &s), -1, 1);
    draft_input(draft, RECURRENT_PEEPHOLES, SHAPE_OF(s.directions, 3 * s.hidden), -1, 1);
    if (!draft->is_example && rng_one_in(draft->rng, 3))
        propose_activations(draft, &s);
    draft_output_count(draft, 1);
}
