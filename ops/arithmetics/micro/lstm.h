/* Its LSTM is a kernel of its own, built from its FULLY_CONNECTED, LOGISTIC, TANH and MUL. */
#pragma once

#include "ops/dialects/tflite/shared/lstm.h"

/* For a node with integer input. */
integer_lstm_rules micro_lstm_rules(const op_node *node);
