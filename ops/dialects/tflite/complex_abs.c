#include "ops/dialects/tflite/shared/complex.h"
#include "ops/dialects/tflite/shared/tflite.h"

const op_def tflite_complex_abs[] = {
    {
        .name = "COMPLEX_ABS",
        .summary = "The modulus of each complex number.",
        .notes = "The runtimes take COMPLEX128 too, which opserve lacks.",
        .verified = TFLITE_RUN,
        .meaning = "modulus",
        .inputs = PORTS({"input"}),
        .outputs = PORTS({"output", TYPE_U}),
        .types = {[TYPE_T] = {ON_C64}, [TYPE_U] = {ON_F32}},
        .variant = MODULUS,
        .tolerance = WITHIN_ULPS(1),
        .infer = infer_like_input,
        .prepare = prepare_part_of_complex,
    },
    {0},
};
