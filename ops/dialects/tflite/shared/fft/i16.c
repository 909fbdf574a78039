#include <stdint.h>

typedef int16_t part;
typedef int32_t wide_part;
#define FRACTION_BITS 15

#include "ops/dialects/tflite/shared/fft/steps.h"

const fft_functions fft_i16 = {of_points, forward, inverse};
