#include "ops/core/arithmetic.h"

const arithmetic_def single_rounding_arithmetic = {
    .name = "single-rounding",
    .title = "TensorFlow Lite built with TFLITE_SINGLE_ROUNDING",
    .recognized_by = "Your TensorFlow Lite was compiled with TFLITE_SINGLE_ROUNDING.",
    .departures = "Each fixed-point product is rounded once, with ties upward.",
    .verified = "single-rounding: source read; its product was run in TOSA's reference model.",
    .order = 10,
    .popularity = 5,
    .rounding = ROUND_HALF_UP,
};
