#include "ops/core/byte_string.h"

#include <string.h>

typedef struct {
    size_t size;
    char bytes[];
} stored_string;

_Static_assert(sizeof(stored_string *) == 8, "that is the size of a BYTES element");

int span_order(byte_span a, byte_span b)
{
    const size_t common = smaller(a.size, b.size);
    const int order = common > 0 && a.bytes != b.bytes ? memcmp(a.bytes, b.bytes, common) : 0;
    return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

/* Kernels move elements as integers, so these two go through memcpy. */
byte_span element_string(const void *data, size_t index)
{
    const stored_string *s;
    memcpy((void *)&s, (const uint64_t *)data + index, sizeof(uint64_t));
    return s ? (byte_span){s->bytes, s->size} : (byte_span){"", 0};
}

char *element_new_string(op_ctx *ctx, void *data, size_t index, size_t size)
{
    const size_t overhead = sizeof(stored_string) + 1;
    stored_string *s =
        arena_alloc_lasting(ctx->arena, size < SIZE_MAX - overhead ? size + overhead : SIZE_MAX);
    if (!s) {
        ctx_check_memory(ctx);
        return NULL;
    }
    s->size = size;
    s->bytes[size] = '\0';
    memcpy((uint64_t *)data + index, (const void *)&s, sizeof(uint64_t));
    return s->bytes;
}

bool element_set_string(op_ctx *ctx, void *data, size_t index, byte_span text)
{
    if (text.size == 0) {
        ((uint64_t *)data)[index] = 0;
        return true;
    }
    char *bytes = element_new_string(ctx, data, index, text.size);
    return bytes && memcpy(bytes, text.bytes, text.size);
}

size_t total_string_size(const tensor *t)
{
    size_t total = 0;
    for (size_t i = 0, count = tensor_count(t); i < count; i++)
        if (__builtin_add_overflow(total, tensor_string(t, i).size, &total))
            return SIZE_MAX;
    return total;
}

bool have_same_elements(const tensor *a, const tensor *b)
{
    const size_t count = tensor_count(a);
    if (count != tensor_count(b))
        return false;
    if (a->dtype != DT_BYTES)
        return count == 0 || memcmp(a->data, b->data, tensor_bytes(a)) == 0;
    for (size_t i = 0; i < count; i++)
        if (span_order(tensor_string(a, i), tensor_string(b, i)) != 0)
            return false;
    return true;
}
