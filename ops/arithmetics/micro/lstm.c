#include "ops/arithmetics/micro/lstm.h"

#include "ops/dialects/tflite/shared/tables.h"

/* The tables take their input in 12288ths: three times a code with 12 fractional bits. */
enum { TABLE_MULTIPLIER = 3, TABLE_EXPONENT = -12 };

static int32_t table_logistic(int32_t gate)
{
    return s_curve_word(CURVE_LOGISTIC, gate, TABLE_MULTIPLIER, 0);
}

static int32_t table_tanh(int32_t code, int exponent)
{
    const int left = exponent - TABLE_EXPONENT;
    return left < 0 ? s_curve_word(CURVE_TANH, code, TABLE_MULTIPLIER, -left)
                    : s_curve_word(CURVE_TANH, code, TABLE_MULTIPLIER << left, 0);
}

integer_lstm_rules micro_lstm_rules(const op_node *node)
{
    const tensor *states = &node->in[lstm_cell_kind.lone.states];
    const float clip = ((const recurrent_attrs *)node->attrs)->cell_clip;
    const float gate_scale = 0x1p-15f, cell_scale = tensor_scale(&states[CELL_STATE]);
    return (integer_lstm_rules){
        .logistic = table_logistic,
        .tanh = table_tanh,
        .precision = RATIO_DOUBLE,
        .clamps_recurrent_product = true,
        .kept = own_rescaler(node, RATIO_DOUBLE, gate_scale, cell_scale, cell_scale),
        .admitted = own_rescaler(node, RATIO_DOUBLE, gate_scale, gate_scale, cell_scale),
        .hidden = own_rescaler(node, RATIO_DOUBLE, gate_scale, gate_scale,
                               tensor_scale(&states[OUTPUT_STATE])),
        .hidden_zero_point = tensor_zero_point(&states[OUTPUT_STATE]),
        .cell_limit =
            clip > 0 ? (int32_t)fmin((double)clip / cell_scale, INT16_MAX) : NO_CELL_LIMIT,
    };
}
