#include <math.h>
#include <string.h>

#include "ops/dialects/tflite/shared/ranking.h"

int64_t rank_of_float(float value)
{
    if (isnan(value))
        return INT64_MIN;
    const float magnitude = fabsf(value);
    int32_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    return value < 0 ? -bits : bits;
}

int64_t rank_of_element(const tensor *t, size_t index)
{
    if (t->dtype == DT_F32)
        return rank_of_float(((const float *)t->data)[index]);
    return dtype_is_float(t->dtype) ? rank_of_float((float)tensor_real(t, index))
                                    : tensor_integer(t, index);
}

static bool is_below(const ranked *a, const ranked *b)
{
    return a->key != b->key ? a->key < b->key : a->tie < b->tie;
}

static void rise_from(heap *h, size_t hole, ranked entry)
{
    for (; hole > 0 && is_below(&h->entries[(hole - 1) / 2], &entry); hole = (hole - 1) / 2)
        h->entries[hole] = h->entries[(hole - 1) / 2];
    h->entries[hole] = entry;
}

void heap_push(heap *h, ranked entry)
{
    rise_from(h, h->count++, entry);
}

/* The hole sinks all the way to a leaf, and the last entry rises from there. */
ranked heap_pop(heap *h)
{
    const ranked first = h->entries[0], last = h->entries[--h->count];
    size_t hole = 0;
    for (size_t child = 1; child < h->count; child = 2 * hole + 1) {
        if (child + 1 < h->count && !is_below(&h->entries[child + 1], &h->entries[child]))
            child++;
        h->entries[hole] = h->entries[child];
        hole = child;
    }
    rise_from(h, hole, last);
    return first;
}
