/* The layers with state have one kernel in all of TensorFlow Lite's builds for x86-64. */
#include "ops/core/claim.h"

const op_claim optimized_recurrent_claims[] = {
    {"tflite.BASIC_LSTM"},
    {"tflite.BIDIRECTIONAL_SEQUENCE_LSTM"},
    {"tflite.BIDIRECTIONAL_SEQUENCE_RNN"},
    {"tflite.LSTM"},
    {"tflite.RNN"},
    {"tflite.SVDF"},
    {"tflite.UNIDIRECTIONAL_SEQUENCE_LSTM"},
    {"tflite.UNIDIRECTIONAL_SEQUENCE_RNN"},
    {0},
};
