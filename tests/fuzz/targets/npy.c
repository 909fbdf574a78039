/* An uploaded .npy file. */
#include "tests/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const fuzz_part parts[] = {FUZZ_TEXT("op", "onnx.Transpose"),
                               {"data", "x.npy", {(const char *)data, size}}};
    fuzz_post_parts("/api/v1/run", parts, COUNT_OF(parts));
    return 0;
}
