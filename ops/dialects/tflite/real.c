#include "ops/dialects/tflite/shared/complex.h"
#include "ops/dialects/tflite/shared/tflite.h"

const op_def tflite_real[] = {
    {
        .name = "REAL",
        .summary = "The real part of each complex number.",
        .notes = "The runtimes take COMPLEX128 too, which opserve lacks.",
        .verified = TFLITE_RUN,
        .meaning = "real_part",
        .inputs = PORTS({"input"}),
        .outputs = PORTS({"output", TYPE_U}),
        .types = {[TYPE_T] = {ON_C64}, [TYPE_U] = {ON_F32}},
        .variant = REAL_PART,
        .infer = infer_like_input,
        .prepare = prepare_part_of_complex,
    },
    {0},
};
