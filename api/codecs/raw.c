#include "api/codecs/raw.h"

#include "api/codecs/string_values.h"
#include "ops/core/packed_bits.h"
#include "ops/core/phrase.h"

static bool check_size(op_ctx *ctx, size_t size, size_t needed, const char *label, const tensor *t)
{
    if (needed == SIZE_MAX)
        return fail_data(ctx, t, "%s has %zu bytes, but %s of shape %s takes more than exist",
                         label, size, dtype_name(t->dtype), shape_phrase(&t->shape).text);
    return size == needed ||
           fail_data(ctx, t, "%s has %zu bytes, but %s of shape %s takes %zu", label, size,
                     dtype_name(t->dtype), shape_phrase(&t->shape).text, needed);
}

/* The spare bits of a negative integer are zeros in ml_dtypes, and ones in C. */
static bool read_few_bits(op_ctx *ctx, byte_span bytes, const char *label, tensor *t)
{
    if (!tensor_allocate(ctx, t))
        return false;
    for (size_t i = 0; i < bytes.size; i++) {
        const uint8_t byte = (uint8_t)bytes.bytes[i];
        element_set_bits(t->dtype, t->data, i, byte);
        if (byte >> dtype_bits(t->dtype) != 0 && byte != element_bits(t->dtype, t->data, i))
            return fail_data(ctx, t,
                             "byte %zu of %s is 0x%02x, which is no %s element; check the "
                             "datatype or, if raw elements are packed, give the shape",
                             i, label, byte, dtype_name(t->dtype));
    }
    return true;
}

bool raw_read(op_ctx *ctx, byte_span bytes, const char *label, tensor *t)
{
    if (t->dtype == DT_BYTES)
        return strings_from_raw(ctx, bytes, label, t);
    if (!check_size(ctx, bytes.size, tensor_bytes(t), label, t))
        return false;
    if (dtype_is_packable(t->dtype))
        return read_few_bits(ctx, bytes, label, t);
    for (size_t i = 0; t->dtype == DT_BOOL && i < bytes.size; i++)
        if ((uint8_t)bytes.bytes[i] > 1)
            return fail_data(ctx, t, "byte %zu of %s is %u, but a BOOL is 0 or 1", i, label,
                             (uint8_t)bytes.bytes[i]);
    bool is_aligned = bytes.size > 0 && (uintptr_t)bytes.bytes % dtype_size(t->dtype) == 0;
    t->data = is_aligned ? (void *)bytes.bytes : ctx_copy(ctx, bytes.bytes, bytes.size);
    return t->data != NULL;
}

bool raw_read_packed(op_ctx *ctx, byte_span bytes, const char *label, tensor *t)
{
    if (!dtype_is_packable(t->dtype))
        return raw_read(ctx, bytes, label, t);
    return check_size(ctx, bytes.size, packed_size(t), label, t) &&
           tensor_unpack(ctx, bytes.bytes, t);
}

size_t raw_count(byte_span bytes, dtype type)
{
    return type == DT_BYTES ? raw_string_count(bytes) : bytes.size / dtype_size(type);
}

byte_span raw_bytes(op_ctx *ctx, const tensor *t)
{
    return t->dtype == DT_BYTES ? strings_as_raw(ctx, t) : (byte_span){t->data, tensor_bytes(t)};
}
