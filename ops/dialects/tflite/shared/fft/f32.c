typedef float part;
typedef float wide_part;
#define FRACTION_BITS 0

#include "ops/dialects/tflite/shared/fft/steps.h"

const fft_functions fft_f32 = {of_points, forward, inverse};
