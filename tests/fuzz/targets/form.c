/* A byte each that picks the verb and the reply's format, then a multipart body. */
#include "tests/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const formats[] = {NULL, "application/x-npy", "application/x-npz",
                                          "application/x-safetensors"};
    if (size >= 2)
        fuzz_post_form(fuzz_verb_path(data[0]), formats[data[1] % COUNT_OF(formats)],
                       (byte_span){(const char *)data + 2, size - 2});
    return 0;
}
