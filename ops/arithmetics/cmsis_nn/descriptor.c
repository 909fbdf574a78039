#include "ops/core/arithmetic.h"

extern const arithmetic_def micro_arithmetic;

const arithmetic_def cmsis_nn_arithmetic = {
    .name = "cmsis-nn",
    .title = "TFLite Micro with CMSIS-NN's kernels",
    .recognized_by =
        "Your Cortex-M firmware has TFLite Micro, built with OPTIMIZED_KERNEL_DIR=cmsis_nn.",
    .departures =
        "An integer LSTM keeps no state, TRANSPOSE_CONV ignores its activation, and INT16 "
        "SOFTMAX can wrap. Nodes on which its kernels misread memory are refused.",
    .verified =
        "TFLite Micro 90b983c with CMSIS-NN 4ab83cc: run under qemu, for a Cortex-M3, M4 and M55.",
    .parents = {&micro_arithmetic},
    .shares_claims = true,
    .order = 51,
    .popularity = 9,
};
