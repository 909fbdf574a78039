#include "ops/arithmetics/micro/lstm.h"
#include "ops/core/claim.h"
#include "ops/dialects/tflite/shared/svdf.h"

static bool infer_plain_lstm(op_ctx *ctx, op_node *node)
{
    const tensor *weights = &node->in[lstm_cell_kind.lone.weights];
    for (size_t i = 0; i < node->input_count; i++) {
        const tensor *t = &node->in[i];
        const bool is_peephole = t >= &weights[LSTM_PEEPHOLES] && t < &weights[LSTM_BIASES];
        const bool is_lacked = is_peephole || t == &weights[LSTM_PROJECTION] ||
                               t == &weights[LSTM_PROJECTION_BIAS] || i >= LSTM_NORM_PORT;
        if (tensor_is_present(t) == is_lacked)
            return fail(ctx, ERR_INPUT_COUNT, "/inputs", "TFLite Micro %s input %zu, %s; %s",
                        is_lacked ? "has no use for" : "needs", i, t->name,
                        is_lacked ? "leave it out" : "give it");
    }
    if (((const recurrent_attrs *)node->attrs)->fused_activation_function != FUSED_TANH)
        return fail_attribute(ctx, "fused_activation_function",
                              "TFLite Micro aborts on this activation; give TANH");
    return (node->in[0].dtype != DT_F32 || require_type_for_input(ctx, node, weights, ON_F32)) &&
           infer_lstm(ctx, node);
}

static bool prepare_plain_lstm(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (node->in[0].dtype == DT_F32)
        return float_lstm_plan(ctx, node, plan);
    const integer_lstm_rules rules = micro_lstm_rules(node);
    return integer_lstm_plan(ctx, node, plan, &rules);
}

static bool infer_svdf(op_ctx *ctx, op_node *node)
{
    const tensor *in = node->in;
    const bool is_float = in->dtype == DT_F32;
    if (!tensor_is_present(&in[SVDF_BIAS]))
        return fail(ctx, ERR_INPUT_COUNT, "/inputs",
                    "input 3, bias, is left out, on which TFLite Micro crashes; give zeros");
    return require_type_for_input(ctx, node, &in[SVDF_FEATURE], DT_BIT(in->dtype)) &&
           require_type_for_input(ctx, node, &in[SVDF_TIME], is_float ? ON_F32 : ON_I8 | ON_I16) &&
           require_type_for_input(ctx, node, &in[SVDF_BIAS], is_float ? ON_F32 : ON_I32) &&
           require_type_for_input(ctx, node, &in[SVDF_STATE], DT_BIT(in[SVDF_TIME].dtype)) &&
           infer_svdf_shapes(ctx, node);
}

static bool prepare_svdf(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const tensor *state = &node->in[SVDF_STATE];
    const int32_t zero_point = tensor_is_quantized(state) ? tensor_zero_point(state) : 0;
    return svdf_plan(ctx, node, plan, (svdf_state_rules){.zero_point = zero_point});
}

const op_claim micro_recurrent_claims[] = {
    {"tflite.SVDF", .infer = infer_svdf, .prepare = prepare_svdf},
    {"tflite.UNIDIRECTIONAL_SEQUENCE_LSTM", .types = {ON_F32 | ON_I8 | ON_I16},
     .infer = infer_plain_lstm, .prepare = prepare_plain_lstm},
    {0},
};
