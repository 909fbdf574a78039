/* Two uploaded models, compared on drawn inputs. The first two bytes are the size of the first. */
#include "tests/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    const char *both = (const char *)data + 2;
    const size_t first = smaller(data[0] | (size_t)data[1] << 8, size - 2);
    const fuzz_part parts[] = {{"reference", "a.onnx", {both, first}},
                               {"model", "b.onnx", {both + first, size - 2 - first}}};
    fuzz_post_parts("/api/v1/compare", parts, COUNT_OF(parts));
    return 0;
}
