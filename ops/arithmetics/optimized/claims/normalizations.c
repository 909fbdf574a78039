/* LOG_SOFTMAX and the local response normalization. */
#include "ops/arithmetics/takes.h"
#include "ops/dialects/tflite/shared/normalization.h"

const op_claim optimized_normalizations_claims[] = {
    {"tflite.LOCAL_RESPONSE_NORMALIZATION", .prepare = sliding_response_plan},
    {"tflite.LOG_SOFTMAX", .takes = has_codes, .prepare = real_log_softmax_plan},
    {0},
};
