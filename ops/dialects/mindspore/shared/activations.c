#include "ops/dialects/mindspore/shared/mindspore.h"

/* Number 20 is left out: each release of MindSpore has given it another meaning. */
const char *const mindspore_activations[] = {
    "NO_ACTIVATION", "RELU",     "SIGMOID",   "RELU6", "ELU",   "LEAKY_RELU", "ABS",
    "RELU1",         "SOFTSIGN", "SOFTPLUS",  "TANH",  "SELU",  "HSWISH",     "HSIGMOID",
    "THRESHOLDRELU", "LINEAR",   "HARD_TANH", "SIGN",  "SWISH", "GELU",       NULL,
};
