/* A byte that picks the verb, then a case as JSON. */
#include "tests/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > 0)
        fuzz_serve(&(fuzz_request){"POST", fuzz_verb_path(data[0]),
                                   .body = {(const char *)data + 1, size - 1}});
    return 0;
}
