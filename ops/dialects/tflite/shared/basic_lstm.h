/* The LSTM's BASIC kernel, in which one matrix gives all four gates. */
#pragma once

#include "ops/dialects/tflite/shared/tflite.h"

enum { BASIC_INPUT, BASIC_OUTPUT_STATE, BASIC_WEIGHTS, BASIC_BIAS, BASIC_CELL_STATE };
enum { BASIC_OUTPUT, BASIC_CELL, BASIC_JOINED, BASIC_GATES, BASIC_NEW_OUTPUT, BASIC_NEW_CELL };

/* In the order of the matrix's rows. */
enum { BASIC_INPUT_GATE, BASIC_CELL_GATE, BASIC_FORGET_GATE, BASIC_OUTPUT_GATE, BASIC_GATE_COUNT };

/* The kernel fixes the quantization of all codes but the weights'. */
enum {
    BASIC_ZERO_POINT = 128,
    BASIC_OUTPUT_EXPONENT = -7,
    BASIC_CELL_EXPONENT = -11,
    BASIC_GATE_EXPONENT = -12,
};

/* `rounding` takes the sums of codes to the gates. */
bool basic_lstm_plan(op_ctx *ctx, const op_node *node, op_plan *plan, rounding_mode rounding);
