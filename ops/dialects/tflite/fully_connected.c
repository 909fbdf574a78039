#include "ops/dialects/tflite/shared/layer_shuffled.h"

static size_t count_outputs(const op_node *node)
{
    return has_shuffled_weights(node) ? 2 : 1;
}

const op_def tflite_fully_connected[] = {
    {
        .name = "FULLY_CONNECTED",
        .summary = "Multiplies each row of the input by the transposed filter, plus a bias.",
        .notes =
            "A fused TANH or SIGN_BIT is applied under dynamic range, ignored by TFLite "
            "Micro, and otherwise refused. Only LiteRT takes INT2 weights, and INT16 weights "
            "under INT16 input. "
            "With an INT16 output, INT8 codes are read as UINT8, a defect that opserve follows. "
            "Shuffled weights take 1 or 4 rows of UINT8 to INT16: see docs/tflite-layers.md. "
            "Without them, the litert arithmetic rounds the FP64 product of the sum and the "
            "ratio. " TFLITE_LAYER_NOTES,
        .verified = TFLITE_RUN,
        .meaning = "fully_connected",
        .inputs = PORTS(
            {"input", TYPE_T, .doc = "Read as rows of the filter's length."},
            {"filter", TYPE_U, PORT_PER_CHANNEL | PORT_BLOCKED, "[output channels, row length]"},
            BIAS_PORT),
        .outputs = PORTS({"output", TYPE_X,
                          .doc = "Of the input's datatype, or INT16 for 8-bit codes with one scale "
                                 "on the filter."},
                         {"workspace", TYPE_T, PORT_OPTIONAL | PORT_KEEPS_QUANTIZATION,
                          "Only with shuffled weights: the input, shuffled as they are."}),
        .types = {LAYER_TYPES(TFLITE_CODES, TFLITE_BYTES | INT4_WEIGHTS),
                  [TYPE_X] = {.accepted = ON_F32 | TFLITE_CODES, .quantized = TFLITE_CODES}},
        .attrs = ATTRS(layer_attrs, FULLY_CONNECTED_ATTRS, QUANTIZED_BIAS_TYPE_ATTR),
        .rescales = true,
        .tolerance = SUM_TOLERANCE,
        .variant = FULLY_CONNECTED,
        .count_outputs = count_outputs,
        .infer = infer_tflite_layer,
        .prepare = prepare_tflite_layer,
        .propose = propose_tflite_layer,
    },
    {0},
};
