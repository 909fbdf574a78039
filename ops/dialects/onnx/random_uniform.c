#include "ops/dialects/onnx/shared/random_fill.h"

const op_def onnx_random_uniform[] =
    ONNX_VERSIONS((SINCE(1, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "RandomUniform",
                  .summary = "Draws from a uniform distribution.", .meaning = "random_uniform",
                  .attrs = ATTRS(random_attrs, UNIFORM_ATTRS, RANDOM_SHAPE_ATTRS),
                  .variant = UNIFORM_DRAWS, RANDOM_FILL);
