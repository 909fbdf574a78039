#include "ops/dialects/onnx/shared/random_fill.h"

const op_def onnx_random_uniform_like[] = ONNX_VERSIONS(
    (SINCE(1, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS, .types[TYPE_U].accepted = ON_BF16)),
    .name = "RandomUniformLike",
    .summary = "Draws from a uniform distribution, in the input's shape.",
    .meaning = "random_uniform_like", RANDOM_LIKE_INPUT,
    .attrs = ATTRS(random_attrs, UNIFORM_ATTRS, RANDOM_LIKE_ATTRS), .variant = UNIFORM_DRAWS,
    RANDOM_FILL);
