#include "ops/dialects/onnx/shared/random_fill.h"

const op_def onnx_random_normal[] =
    ONNX_VERSIONS((SINCE(1, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "RandomNormal",
                  .summary = "Draws from a normal distribution.", .meaning = "random_normal",
                  .attrs = ATTRS(random_attrs, NORMAL_ATTRS, RANDOM_SHAPE_ATTRS),
                  .variant = NORMAL_DRAWS, RANDOM_FILL);
