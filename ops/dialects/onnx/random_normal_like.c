#include "ops/dialects/onnx/shared/random_fill.h"

const op_def onnx_random_normal_like[] = ONNX_VERSIONS(
    (SINCE(1, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS, .types[TYPE_U].accepted = ON_BF16)),
    .name = "RandomNormalLike",
    .summary = "Draws from a normal distribution, in the input's shape.",
    .meaning = "random_normal_like", RANDOM_LIKE_INPUT,
    .attrs = ATTRS(random_attrs, NORMAL_ATTRS, RANDOM_LIKE_ATTRS), .variant = NORMAL_DRAWS,
    RANDOM_FILL);
