/* Any request: a line for the method, the path and each header, then an empty line and the body.
 * It reaches the router, the binary framing, decompression, /v2 and the document of `cases`. */
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data, *gap = memmem(text, size, "\n\n", 2);
    if (!gap)
        return 0;
    char *head = strndup(text, (size_t)(gap - text)), *rest = head;
    fuzz_request request = {.body = {gap + 2, size - (size_t)(gap + 2 - text)}};
    request.method = strsep(&rest, "\n");
    request.path = strsep(&rest, "\n");
    for (size_t i = 0; rest && i < MAX_FUZZ_HEADERS; i++) {
        char *line = strsep(&rest, "\n");
        request.headers[i].name = strsep(&line, ":");
        request.headers[i].value = line ? line : "";
    }
    if (request.path)
        fuzz_serve(&request);
    free(head);
    return 0;
}
