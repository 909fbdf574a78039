#include "ops/families/clearing.h"

#include <string.h>

enum { BYTES_BETWEEN_LOOKS = 1 << 20 };

bool clear_tensor(op_ctx *ctx, const tensor *t)
{
    for (size_t done = 0, size = tensor_bytes(t); done < size; done += BYTES_BETWEEN_LOOKS) {
        if (!ctx_check_time(ctx))
            return false;
        memset((char *)t->data + done, 0, smaller(size - done, BYTES_BETWEEN_LOOKS));
    }
    return true;
}
