typedef double part;
typedef double wide_part;
#define FRACTION_BITS 0

#include "ops/dialects/tflite/shared/fft/steps.h"

const fft_functions fft_f64 = {of_points, forward, inverse};
