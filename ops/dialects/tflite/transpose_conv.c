#include "ops/dialects/tflite/shared/computed_shape.h"
#include "ops/dialects/tflite/shared/layer.h"

const op_def tflite_transpose_conv[] = {
    {
        .name = "TRANSPOSE_CONV",
        .summary =
            "Adds each input pixel's product with the filter into an output of the given shape.",
        .notes = "The padding is that of the CONV_2D which takes the output back to the "
                 "input. " TFLITE_LAYER_NOTES,
        .verified = TFLITE_RUN,
        .meaning = "conv_transpose",
        .inputs = TRANSPOSE_CONV_PORTS,
        .outputs = PORTS({"output"}),
        .types = {LAYER_TYPES(TFLITE_CODES, TFLITE_BYTES), [TYPE_W] = {.accepted = ON_I32}},
        .attrs =
            ATTRS(layer_attrs, TFLITE_WINDOW_ATTRS(layer_attrs), FUSED_ACTIVATION_ATTR(layer_attrs),
                  QUANTIZED_BIAS_TYPE_ATTR, COMPUTED_SHAPE_ATTR(layer_attrs)),
        .rescales = true,
        .tolerance = SUM_TOLERANCE,
        .variant = TRANSPOSE_CONV,
        .infer = infer_tflite_layer,
        .prepare = prepare_tflite_layer,
        .propose = propose_tflite_layer,
    },
    {0},
};
