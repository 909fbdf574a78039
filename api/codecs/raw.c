#include "api/codecs/raw.h"

#include "ops/core/phrase.h"

bool raw_read(op_ctx *ctx, byte_span bytes, const char *label, tensor *t)
{
    size_t needed = tensor_bytes(t);
    if (needed == SIZE_MAX)
        return fail_data(ctx, t, "%s has %zu bytes, but %s of shape %s takes more than exist",
                         label, bytes.size, dtype_name(t->dtype), shape_phrase(&t->shape).text);
    if (bytes.size != needed)
        return fail_data(ctx, t, "%s has %zu bytes, but %s of shape %s takes %zu", label,
                         bytes.size, dtype_name(t->dtype), shape_phrase(&t->shape).text, needed);
    for (size_t i = 0; t->dtype == DT_BOOL && i < needed; i++)
        if ((uint8_t)bytes.bytes[i] > 1)
            return fail_data(ctx, t, "byte %zu of %s is %u, but a BOOL is 0 or 1", i, label,
                             (uint8_t)bytes.bytes[i]);
    bool is_aligned = needed > 0 && (uintptr_t)bytes.bytes % dtype_size(t->dtype) == 0;
    t->data = is_aligned ? (void *)bytes.bytes : ctx_copy(ctx, bytes.bytes, needed);
    return t->data != NULL;
}
