#include <stdint.h>

typedef int32_t part;
typedef int64_t wide_part;
#define FRACTION_BITS 31

#include "ops/dialects/tflite/shared/fft/steps.h"

const fft_functions fft_i32 = {of_points, forward, inverse};
