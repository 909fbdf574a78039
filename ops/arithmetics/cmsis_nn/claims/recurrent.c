#include <string.h>

#include "ops/arithmetics/cmsis_nn/defects.h"
#include "ops/arithmetics/micro/lstm.h"
#include "ops/dialects/tflite/shared/svdf.h"

/* An LSTM that starts every invocation from zeros, and leaves its state tensors as they were. */
typedef struct {
    op_plan cell;
    void *zeros[MOST_STATES];
} stateless_lstm;

static const tensor *state_of(const op_node *node, size_t state)
{
    return &node->in[lstm_cell_kind.lone.states + state];
}

static bool start_from_zeros(op_ctx *ctx, const stateless_lstm *lstm, op_node *node)
{
    if (!(node->in = ctx_copy(ctx, node->in, node->input_count * sizeof(tensor))))
        return false;
    for (size_t state = 0; state < MOST_STATES; state++)
        node->in[lstm_cell_kind.lone.states + state].data = lstm->zeros[state];
    return true;
}

static bool execute_lstm(op_ctx *ctx, const op_node *node, const void *plan)
{
    const stateless_lstm *lstm = plan;
    op_node fresh = *node;
    if (!start_from_zeros(ctx, lstm, &fresh) || !lstm->cell.execute(ctx, &fresh, lstm->cell.state))
        return false;
    for (size_t state = 0; state < MOST_STATES; state++)
        memcpy(node->out[1 + state].data, state_of(node, state)->data,
               tensor_bytes(state_of(node, state)));
    return true;
}

static void trace_lstm(const op_node *node, const void *plan, size_t index, op_trace *trace)
{
    const stateless_lstm *lstm = plan;
    op_node fresh = *node;
    if (start_from_zeros(trace->ctx, lstm, &fresh))
        lstm->cell.trace(&fresh, lstm->cell.state, index, trace);
}

/* The codes that stand for 0; NULL on failure. */
static void *zeros_like(op_ctx *ctx, const tensor *state, int32_t zero_point)
{
    void *codes = ctx_alloc(ctx, tensor_count(state), dtype_size(state->dtype));
    for (size_t i = 0; codes && i < tensor_count(state); i++)
        element_set_bits(state->dtype, codes, i, (uint64_t)(int64_t)zero_point);
    return codes;
}

static bool prepare_stateless_lstm(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    integer_lstm_rules rules = micro_lstm_rules(node);
    rules.precision = RATIO_MIXED;
    rules.clamps_recurrent_product = false;
    if (rules.cell_limit == 0)
        rules.cell_limit = NO_CELL_LIMIT;
    stateless_lstm *lstm = ctx_zeroed(ctx, 1, sizeof *lstm);
    if (!lstm || !integer_lstm_plan(ctx, node, &lstm->cell, &rules))
        return false;
    lstm->zeros[OUTPUT_STATE] =
        zeros_like(ctx, state_of(node, OUTPUT_STATE), rules.hidden_zero_point);
    lstm->zeros[CELL_STATE] = zeros_like(ctx, state_of(node, CELL_STATE), 0);
    *plan = (op_plan){lstm, execute_lstm, trace_lstm};
    return lstm->zeros[OUTPUT_STATE] && lstm->zeros[CELL_STATE];
}

/* It ignores the state's zero point, and clamps a new value to INT16 even for an INT8 state. */
static bool prepare_svdf(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const tensor *state = &node->in[SVDF_STATE];
    if (state->dtype == DT_I8 && tensor_zero_point(state) != 0)
        return refuse_defect(ctx,
                             "ignores the zero point of an INT8 state, or with Helium takes it "
                             "for that of the weights");
    return svdf_plan(ctx, node, plan, (svdf_state_rules){.clamps_to_int16 = true});
}

const op_claim cmsis_nn_recurrent_claims[] = {
    {"tflite.SVDF", .takes = has_codes, .prepare = prepare_svdf},
    {"tflite.UNIDIRECTIONAL_SEQUENCE_LSTM", .takes = has_codes, .prepare = prepare_stateless_lstm},
    {0},
};
