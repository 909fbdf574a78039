#include "ops/families/key_index.h"

#include "ops/core/fingerprint.h"

byte_span key_at(const tensor *keys, size_t position)
{
    if (keys->dtype == DT_BYTES)
        return tensor_string(keys, position);
    return (byte_span){(const char *)keys->data + position * sizeof(int64_t), sizeof(int64_t)};
}

/* The slot that has the key, or else the empty one where it belongs. NULL if there is neither. */
static uint64_t *find_slot(const key_index *index, byte_span key, pacer *pace)
{
    const size_t count = tensor_count(&index->slots), key_count = tensor_count(&index->keys);
    const uint64_t hash = fingerprint(key);
    for (size_t probe = 0; probe < count && keep_going(pace, 1 + key.size); probe++) {
        uint64_t *slot = (uint64_t *)index->slots.data + (hash % count + probe) % count;
        if (*slot == 0 ||
            (*slot <= key_count && span_order(key_at(&index->keys, *slot - 1), key) == 0))
            return slot;
    }
    return NULL;
}

bool key_index_build(op_ctx *ctx, const tensor *keys, key_index *index)
{
    const size_t count = tensor_count(keys), slots = 2 * count + 1;
    *index = (key_index){*keys,
                         {.dtype = DT_I64,
                          .shape = {1, {(int64_t)slots}},
                          .data = ctx_zeroed(ctx, slots, sizeof(int64_t))}};
    pacer pace = {ctx};
    for (size_t i = 0; index->slots.data && i < count; i++) {
        uint64_t *slot = find_slot(index, key_at(keys, i), &pace);
        if (!slot)
            break;
        *slot = *slot > 0 ? *slot : i + 1;
    }
    return index->slots.data && ctx_check_time(ctx);
}

size_t key_index_find(const key_index *index, byte_span key, pacer *pace)
{
    const uint64_t *slot = find_slot(index, key, pace);
    return slot && *slot > 0 ? *slot - 1 : SIZE_MAX;
}

size_t key_index_size(const key_index *index)
{
    size_t size = 0;
    for (size_t i = 0, count = tensor_count(&index->slots); i < count; i++)
        size += tensor_integer(&index->slots, i) != 0;
    return size;
}
