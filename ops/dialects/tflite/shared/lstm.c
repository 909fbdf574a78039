/* Which inputs an LSTM takes together, and TensorFlow Lite's rules for its integer form. */
#include "ops/dialects/tflite/shared/lstm.h"

#include "ops/dialects/tflite/shared/gemmlowp16.h"
#include "ops/families/convolution.h"

enum { LEAST_CELL_EXPONENT = -15, MOST_CELL_EXPONENT = -15 + MOST_TANH16_INTEGER_BITS };

static size_t peephole_offset(lstm_gate gate)
{
    return LSTM_PEEPHOLES + (gate == OUTPUT_GATE ? CELL_GATE : gate);
}

const tensor *lstm_peephole(const op_node *node, size_t first_port, lstm_gate gate)
{
    const tensor *t = &node->in[first_port + peephole_offset(gate)];
    return gate != CELL_GATE && tensor_is_present(t) ? t : NULL;
}

const tensor *lstm_norm(const op_node *node, lstm_gate gate)
{
    const tensor *t = &node->in[LSTM_NORM_PORT + gate];
    return node->def->variant != BOTH_DIRECTIONS && tensor_is_present(t) ? t : NULL;
}

lstm_layout lstm_layout_of(const op_node *node, const direction *d)
{
    const tensor *own = &node->in[d->ports.weights];
    const int64_t *sizes = own[LSTM_RECURRENT_WEIGHTS + OUTPUT_GATE].shape.dims;
    return (lstm_layout){d->ports.weights, (size_t)d->batches, (size_t)sizes[0], (size_t)sizes[1],
                         tensor_is_present(&own[LSTM_INPUT_WEIGHTS + INPUT_GATE])};
}

/* Checks a gate's share of one kind of weights, which is there if and only if `is_due`. */
static bool check_part(op_ctx *ctx, const op_node *node, size_t port, bool is_due, shape sizes)
{
    const tensor *t = &node->in[port];
    if (tensor_is_present(t) != is_due)
        return fail(ctx, ERR_INPUT_COUNT, "/inputs",
                    "input %zu, %s, is %s; give each kind of weights for all the gates that there "
                    "are, or for none",
                    port, t->name, is_due ? "left out" : "given alone");
    return require_sizes(ctx, t, &sizes, node->def->inputs[port].doc);
}

static bool check_gate(op_ctx *ctx, const op_node *node, const direction *d, lstm_gate gate,
                       int64_t cells, int64_t outputs)
{
    const size_t first = d->ports.weights;
    const bool exists = tensor_is_present(&node->in[first + LSTM_INPUT_WEIGHTS + gate]);
    const bool has_peepholes = lstm_peephole(node, first, OUTPUT_GATE) != NULL;
    const shape list = {1, {cells}};
    return check_part(ctx, node, first + LSTM_INPUT_WEIGHTS + gate, exists,
                      (shape){2, {cells, d->depth}}) &&
           check_part(ctx, node, first + LSTM_RECURRENT_WEIGHTS + gate, exists,
                      (shape){2, {cells, outputs}}) &&
           check_part(ctx, node, first + LSTM_BIASES + gate, exists, list) &&
           (gate == CELL_GATE ||
            check_part(ctx, node, first + peephole_offset(gate), exists && has_peepholes, list)) &&
           (node->def->variant == BOTH_DIRECTIONS
                ? check_part(ctx, node, d->ports.aux_weights + gate, exists && d->aux_input,
                             (shape){2, {cells, d->aux_depth}})
                : check_part(ctx, node, LSTM_NORM_PORT + gate,
                             exists && lstm_norm(node, FORGET_GATE), list));
}

static bool check_projection(op_ctx *ctx, const tensor *own, int64_t cells, int64_t outputs)
{
    const tensor *recurrent = &own[LSTM_RECURRENT_WEIGHTS + OUTPUT_GATE];
    if (tensor_is_present(&own[LSTM_PROJECTION]))
        return require_sizes(ctx, &own[LSTM_PROJECTION], &(shape){2, {outputs, cells}},
                             "[outputs, cells]") &&
               require_sizes(ctx, &own[LSTM_PROJECTION_BIAS], &(shape){1, {outputs}}, "[outputs]");
    if (tensor_is_present(&own[LSTM_PROJECTION_BIAS]))
        return fail(ctx, ERR_INPUT_COUNT, "/inputs", "%s is given without %s; leave it out",
                    own[LSTM_PROJECTION_BIAS].name, own[LSTM_PROJECTION].name);
    return require_sizes(ctx, recurrent, &(shape){2, {cells, cells}},
                         "[cells, cells], as there is no projection");
}

static bool check_types(op_ctx *ctx, const op_node *node, const direction *d)
{
    const tensor *own = &node->in[d->ports.weights], *weights = &own[OUTPUT_GATE];
    const dtype input = node->in[0].dtype;
    const bool is_float = input == DT_F32;
    const dtype bias = is_float ? DT_F32 : input == DT_I8 ? DT_I32 : DT_I64;
    return (is_float || require_type_for_input(ctx, node, weights, ON_I8)) &&
           require_type_for_input(ctx, node, &own[peephole_offset(OUTPUT_GATE)],
                                  is_float ? DT_BIT(weights->dtype) : ON_I16) &&
           require_type_for_input(ctx, node, &own[LSTM_BIASES + OUTPUT_GATE], DT_BIT(bias)) &&
           require_type_for_input(ctx, node, &node->in[d->ports.states + CELL_STATE],
                                  is_float ? ON_F32 : ON_I16);
}

static bool check_cell(op_ctx *ctx, const op_node *node, const direction *d, int64_t *width)
{
    const tensor *own = &node->in[d->ports.weights], *states = &node->in[d->ports.states];
    const tensor *recurrent = &own[LSTM_RECURRENT_WEIGHTS + OUTPUT_GATE];
    if (!check_types(ctx, node, d) || !require_layout(ctx, recurrent, 2, "[cells, outputs]"))
        return false;
    const int64_t cells = size_on(recurrent, 0), outputs = *width = size_on(recurrent, 1);
    for (lstm_gate gate = INPUT_GATE; gate < GATE_COUNT; gate++)
        if (!check_gate(ctx, node, d, gate, cells, outputs))
            return false;
    return check_projection(ctx, own, cells, outputs) &&
           require_state_size(ctx, &states[OUTPUT_STATE], d->batches, outputs) &&
           require_state_size(ctx, &states[CELL_STATE], d->batches, cells);
}

const cell_kind lstm_cell_kind = {
    .state_count = 2,
    .lone = {.weights = 1, .states = 18},
    .forward = {.weights = 1, .states = 35, .aux_weights = 40},
    .backward = {.weights = 18, .states = 37, .aux_weights = 44},
    .aux_input = 39,
    .last_aux_weight = OUTPUT_GATE,
    .check = check_cell,
};

static bool check_directions_alike(op_ctx *ctx, const op_node *node)
{
    const size_t offset = LSTM_RECURRENT_WEIGHTS + OUTPUT_GATE;
    const tensor *forward = &node->in[lstm_cell_kind.forward.weights + offset];
    return require_sizes(ctx, &node->in[lstm_cell_kind.backward.weights + offset],
                         &(shape){2, {size_on(forward, 0), size_on(forward, 1)}},
                         "the shape of the forward direction's");
}

bool infer_lstm(op_ctx *ctx, op_node *node)
{
    const recurrent_attrs *attrs = node->attrs;
    if (attrs->kernel_type != 0)
        return fail_key(ctx, ERR_UNSUPPORTED, "/attributes", "kernel_type",
                        "the BASIC kernel has other inputs; give FULL, or use tflite.BASIC_LSTM");
    if (attrs->cell_clip < 0 || attrs->proj_clip < 0)
        return fail_attribute(ctx, attrs->cell_clip < 0 ? "cell_clip" : "proj_clip",
                              "a clip is negative; give 0 for none");
    if (node->in[0].dtype == DT_F32 && attrs->fused_activation_function == FUSED_NONE)
        return fail_key(ctx, ERR_UNSUPPORTED, "/attributes", "fused_activation_function",
                        "with NONE, the kernel reads memory that it never wrote; give TANH");
    return infer_recurrence(ctx, node, &lstm_cell_kind) &&
           (node->def->variant != BOTH_DIRECTIONS || check_directions_alike(ctx, node));
}

bool find_cell_exponent(op_ctx *ctx, const op_node *node, int *exponent)
{
    const tensor *state = &node->in[lstm_cell_kind.lone.states + CELL_STATE];
    return (is_nearly_power_of_two(tensor_scale(state), exponent) &&
            *exponent >= LEAST_CELL_EXPONENT && *exponent <= MOST_CELL_EXPONENT) ||
           fail_quantization(ctx, state, "%s has scale %g; give a power of two from 2^%d to 2^%d",
                             state->name, tensor_scale(state), LEAST_CELL_EXPONENT,
                             MOST_CELL_EXPONENT);
}

static bool check_intermediates(op_ctx *ctx, const op_node *node)
{
    const recurrent_attrs *attrs = node->attrs;
    const real_list *scales = &attrs->intermediate_scales;
    const int_list *zero_points = &attrs->intermediate_zero_points;
    if (scales->count != INTERMEDIATE_COUNT)
        return fail_key(ctx, scales->count > INTERMEDIATE_COUNT ? ERR_UNSUPPORTED : ERR_ATTRIBUTE,
                        "/attributes", "intermediate_scales",
                        "there are %zu intermediate_scales; give the %d of the kernel with 16-bit "
                        "gates",
                        scales->count, INTERMEDIATE_COUNT);
    for (size_t i = 0; i < INTERMEDIATE_COUNT; i++) {
        const float scale = (float)scales->values[i];
        if ((i == HIDDEN_INTERMEDIATE || lstm_norm(node, (lstm_gate)i)) &&
            !(scale > 0 && isfinite(scale)))
            return fail_attribute(
                ctx, "intermediate_scales",
                "intermediate %zu has scale %g; give a finite FP32 number above 0", i,
                scales->values[i]);
    }
    if (zero_points->count == 0)
        return true;
    const int64_t last = zero_points->values[zero_points->count - 1];
    return (zero_points->count == INTERMEDIATE_COUNT && last >= INT8_MIN && last <= INT8_MAX) ||
           fail_attribute(ctx, "intermediate_zero_points",
                          "they do not fit the scales; give %d, of which the last is an INT8 code",
                          INTERMEDIATE_COUNT);
}

static int32_t gemmlowp_tanh(int32_t code, int exponent)
{
    return fixed16_tanh(code, exponent - LEAST_CELL_EXPONENT);
}

bool usual_lstm_rules(op_ctx *ctx, const op_node *node, integer_lstm_rules *rules)
{
    const recurrent_attrs *attrs = node->attrs;
    int exponent;
    if (!find_cell_exponent(ctx, node, &exponent) || !check_intermediates(ctx, node))
        return false;
    const int_list *zero_points = &attrs->intermediate_zero_points;
    const float hidden_scale = (float)attrs->intermediate_scales.values[HIDDEN_INTERMEDIATE];
    const float cell_scale = tensor_scale(&node->in[lstm_cell_kind.lone.states + CELL_STATE]);
    const int32_t limit = (int32_t)fminf(attrs->cell_clip / cell_scale, INT16_MAX);
    *rules = (integer_lstm_rules){
        .logistic = fixed16_logistic,
        .tanh = gemmlowp_tanh,
        .precision = RATIO_FLOAT,
        .kept = rescaler_for(&node->arithmetic, ROUND_HALF_AWAY, 0x1p-15),
        .admitted = rescaler_for(&node->arithmetic, ROUND_HALF_AWAY, ldexp(0x1p-30, -exponent)),
        .hidden = own_rescaler(node, RATIO_FLOAT, 0x1p-15f, 0x1p-15f, hidden_scale),
        .hidden_zero_point =
            zero_points->count > 0 ? (int32_t)zero_points->values[HIDDEN_INTERMEDIATE] : 0,
        .cell_limit = limit > 0 ? limit : NO_CELL_LIMIT,
        .peephole_block = LSTM_VECTOR_BLOCK,
    };
    return true;
}

bool prepare_lstm(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const recurrent_attrs *attrs = node->attrs;
    if (attrs->merge_outputs && !attrs->time_major && size_on(node->in, 0) > 1)
        return fail_key(ctx, ERR_UNSUPPORTED, "/attributes", "merge_outputs",
                        "without time_major, the kernel then reads past the state of all but the "
                        "first of the batch; set time_major, or give a batch of 1");
    if (node->in[0].dtype == DT_F32)
        return float_lstm_plan(ctx, node, plan);
    if (has_byte_gates(node))
        return byte_gate_lstm_plan(ctx, node, plan);
    integer_lstm_rules rules;
    return usual_lstm_rules(ctx, node, &rules) && integer_lstm_plan(ctx, node, plan, &rules);
}
