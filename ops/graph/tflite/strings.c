#include <string.h>

#include "ops/graph/readers.h"
#include "ops/graph/tflite/values.h"

enum { WORD = sizeof(int32_t) };

static size_t word_at(byte_span buffer, size_t index)
{
    uint32_t word;
    memcpy(&word, buffer.bytes + index * WORD, WORD);
    return word;
}

static bool refuse_strings(op_ctx *ctx, const tensor *t)
{
    return fail_model(ctx, "the buffer of %s does not hold strings for shape %s",
                      quoted(t->name).text, shape_phrase(&t->shape).text);
}

bool tflite_read_strings(op_ctx *ctx, byte_span buffer, tensor *t)
{
    const size_t count = tensor_count(t), words = buffer.size / WORD;
    if (!shape_is_known(&t->shape) || words < 2 || count > words - 2 || word_at(buffer, 0) != count)
        return refuse_strings(ctx, t);
    if (!tensor_allocate(ctx, t))
        return false;
    t->is_weight = true;
    for (size_t i = 0; i < count; i++) {
        const size_t start = word_at(buffer, i + 1), end = word_at(buffer, i + 2);
        if (start > end || end > buffer.size)
            return refuse_strings(ctx, t);
        if (!element_set_string(ctx, t->data, i, (byte_span){buffer.bytes + start, end - start}))
            return false;
    }
    return true;
}

byte_span tflite_pack_strings(op_ctx *ctx, const tensor *t)
{
    const size_t count = tensor_count(t), text_size = total_string_size(t);
    size_t end = (count + 2) * WORD;
    /* No limit on memory lets SIZE_MAX through. */
    const bool fits = end <= INT32_MAX && text_size <= INT32_MAX - end;
    uint32_t *words = ctx_alloc(ctx, fits ? end + text_size : SIZE_MAX, 1);
    if (!words)
        return (byte_span){0};
    words[0] = (uint32_t)count;
    words[1] = (uint32_t)end;
    for (size_t i = 0; i < count; i++) {
        const byte_span text = tensor_string(t, i);
        memcpy((char *)words + end, text.bytes, text.size);
        end += text.size;
        words[i + 2] = (uint32_t)end;
    }
    return (byte_span){(const char *)words, end};
}
