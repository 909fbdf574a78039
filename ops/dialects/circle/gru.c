#include <string.h>

#include "ops/dialects/tflite/shared/recurrent.h"
#include "ops/families/axes.h"
#include "ops/kernels/nan.h"
#include "ops/quant/portable.h"

enum { INPUT, INPUT_WEIGHTS, INPUT_BIAS, STATE_WEIGHTS, STATE_BIAS, STATE };
enum { UPDATE_GATE, RESET_GATE, CANDIDATE, GATES };

typedef struct {
    int fused_activation_function;
    bool return_sequences, time_major;
} attrs;

/* What a time step costs before its first product. */
enum { WORK_OF_A_STEP = 100 };

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *in = node->in;
    if (!require_rank_between(ctx, &in[INPUT], 3, 3) || !require_filled_inputs(ctx, node))
        return false;
    node->out[0].shape = in[STATE].shape;
    const int64_t depth = in->shape.rank == 3 ? in->shape.dims[2] : SIZE_UNKNOWN;
    const size_t count = tensor_count(&in[STATE]);
    if (count > INT32_MAX)
        return fail_shape(ctx, &in[STATE], "state has more units than INT32 counts; give fewer");
    const bool is_known = shape_is_known(&in[STATE].shape);
    const int64_t units = is_known ? (int64_t)count : SIZE_UNKNOWN;
    const int64_t rows = is_known ? GATES * units : SIZE_UNKNOWN;
    node->work = (double)shape_product(&in->shape, 0, in->shape.rank - 1) *
                 ((double)tensor_count(&in[INPUT_WEIGHTS]) +
                  (double)tensor_count(&in[STATE_WEIGHTS]) + WORK_OF_A_STEP);
    return require_sizes(ctx, in, &(shape){3, {SIZE_UNKNOWN, 1, depth}}, "[time, 1, depth]") &&
           require_sizes(ctx, &in[INPUT_WEIGHTS], &(shape){2, {rows, depth}},
                         "[3 * units, depth]") &&
           require_sizes(ctx, &in[STATE_WEIGHTS], &(shape){2, {rows, units}},
                         "[3 * units, units]") &&
           require_sizes(ctx, &in[INPUT_BIAS], &(shape){1, {rows}}, "[3 * units]") &&
           require_sizes(ctx, &in[STATE_BIAS], &(shape){1, {rows}}, "[3 * units]");
}

typedef struct {
    weight_product of_input, of_state;
} gru_cell;

static bool step(op_ctx *ctx, const op_node *node, const gru_cell *cell, const float *input,
                 float *state)
{
    const size_t units = tensor_count(node->out);
    float *of_input = biased_rows(ctx, &node->in[INPUT_BIAS], 1, GATES * units);
    float *of_state = biased_rows(ctx, &node->in[STATE_BIAS], 1, GATES * units);
    if (!of_input || !of_state ||
        !add_weight_product(ctx, node, &cell->of_input, input, of_input) ||
        !add_weight_product(ctx, node, &cell->of_state, state, of_state))
        return false;
    for (size_t i = 0; i < units; i++) {
        const size_t update_at = UPDATE_GATE * units + i, reset_at = RESET_GATE * units + i;
        const size_t candidate_at = CANDIDATE * units + i;
        const float kept = portable_logistic(of_state[update_at] + of_input[update_at]);
        const float reset = portable_logistic(of_state[reset_at] + of_input[reset_at]);
        const float candidate =
            portable_tanh(reset * of_state[candidate_at] + of_input[candidate_at]);
        state[i] = settled_f32(state[i] * kept + candidate * (1 - kept));
    }
    return ctx_check_time(ctx);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const shape *sizes = &node->in->shape;
    memcpy(node->out->data, node->in[STATE].data, tensor_bytes(node->out));
    for (int64_t time = 0; time < sizes->dims[0]; time++) {
        const arena_mark before = ctx->arena->top;
        if (!step(ctx, node, state, (const float *)node->in->data + time * sizes->dims[2],
                  node->out->data))
            return false;
        arena_rewind(ctx->arena, before);
    }
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    gru_cell *cell = ctx_zeroed(ctx, 1, sizeof *cell);
    *plan = (op_plan){cell, execute};
    return cell && weight_product_plan(ctx, node, INPUT_WEIGHTS, 1, false, &cell->of_input) &&
           weight_product_plan(ctx, node, STATE_WEIGHTS, 1, false, &cell->of_state);
}

static void propose(op_draft *draft)
{
    tensor *in = draft->in;
    const int64_t depth = draft_size(draft),
                  units = rng_between(draft->rng, 1, draft->is_example ? 1 : 6);
    draft_reals(draft, in, DT_F32, (shape){3, {rng_between(draft->rng, 1, 4), 1, depth}}, 2);
    draft_reals(draft, &in[INPUT_WEIGHTS], DT_F32, (shape){2, {GATES * units, depth}}, 0.5);
    draft_reals(draft, &in[STATE_WEIGHTS], DT_F32, (shape){2, {GATES * units, units}}, 0.5);
    for (tensor *bias = &in[INPUT_BIAS]; bias <= &in[STATE_BIAS]; bias += STATE_BIAS - INPUT_BIAS)
        if (tensor_is_present(bias))
            draft_reals(draft, bias, DT_F32, (shape){1, {GATES * units}}, 1);
    draft_reals(draft, &in[STATE], DT_F32, (shape){3, {1, 1, units}}, 1);
}

const op_def circle_gru[] = {
    {
        .name = "GRU",
        .summary = "The last state of a gated recurrent unit over one sequence.",
        .notes = "The rows of the weights are those of the update gate, the reset gate and the "
                 "candidate. The reset gate applies after the state's product and its bias. "
                 "Despite ONE's names, hidden_hidden weighs the input, and hidden_input the state. "
                 "The kernel reads none of the attributes.",
        .verified = CIRCLE_KERNEL_RUN,
        .meaning = "last_gru_state",
        .inputs = PORTS({"input", .doc = "[time, 1, depth]"},
                        {"hidden_hidden", .doc = "[3 * units, depth]"},
                        {"hidden_hidden_bias", TYPE_T, PORT_OPTIONAL},
                        {"hidden_input", .doc = "[3 * units, units]"},
                        {"hidden_input_bias", TYPE_T, PORT_OPTIONAL},
                        {"state", .doc = "The first state, in the output's shape."}),
        .outputs = PORTS({"output"}),
        .types[TYPE_T] = {ON_F32},
        .attrs = ATTRS(attrs,
                       {ATTR(attrs, fused_activation_function, ATTR_ENUM),
                        .names = fused_activation_names, .fallback = "NONE"},
                       {ATTR(attrs, return_sequences, ATTR_BOOL), .fallback = "false"},
                       {ATTR(attrs, time_major, ATTR_BOOL), .fallback = "false"}),
        .tolerance = RECURRENT_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
