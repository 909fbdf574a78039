/* As in its parents. */
#include "ops/core/claim.h"

const op_claim xnnpack_weights_claims[] = {
    {"tflite.CONV_3D"},
    {"tflite.CONV_3D_TRANSPOSE"},
    {"tflite.DENSIFY"},
    {"tflite.EMBEDDING_LOOKUP"},
    {0},
};
