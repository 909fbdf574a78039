#include "api/codecs/npy_strings.h"

#include <ctype.h>
#include <iconv.h>

#include "api/codecs/span.h"
#include "ops/core/phrase.h"

enum { CODE_POINT_SIZE = 4, LONGEST_WIDTH = 10 /* in digits */ };

bool npy_string_type_of(byte_span code, npy_string_type *type)
{
    *type = (npy_string_type){.is_unicode = span_starts_with(code, "U")};
    if ((!type->is_unicode && !span_starts_with(code, "S")) || code.size > 1 + LONGEST_WIDTH)
        return false;
    for (size_t i = 1; i < code.size; i++) {
        if (!isdigit((unsigned char)code.bytes[i]))
            return false;
        type->width = 10 * type->width + (size_t)(code.bytes[i] - '0');
    }
    type->width *= type->is_unicode ? CODE_POINT_SIZE : 1;
    return true;
}

static byte_span without_padding(byte_span text, size_t unit)
{
    while (text.size > 0 && text.bytes[text.size - 1] == '\0')
        text.size--;
    text.size = parts_of(text.size, unit) * unit;
    return text;
}

static byte_span padded_at(byte_span values, size_t width, size_t index)
{
    return (byte_span){span_after(values, index * width).bytes, width};
}

/* UTF-8 is never the longer, so `room` has `width` bytes. */
static bool convert_strings(op_ctx *ctx, iconv_t converter, byte_span values, size_t width,
                            char *room, const tensor *t)
{
    for (size_t i = 0, count = tensor_count(t); i < count; i++) {
        byte_span rest = without_padding(padded_at(values, width, i), CODE_POINT_SIZE);
        char *in = (char *)rest.bytes, *out = room;
        size_t left = width;
        if (iconv(converter, &in, &rest.size, &out, &left) == (size_t)-1)
            return fail_data(ctx, t, "string %zu is not Unicode; save the array as bytes", i);
        if (!element_set_string(ctx, t->data, i, (byte_span){room, width - left}))
            return false;
    }
    return true;
}

static bool read_unicode(op_ctx *ctx, bool is_big_endian, byte_span values, size_t width,
                         const tensor *t)
{
    char *room = ctx_alloc(ctx, smaller(width, values.size), 1);
    if (!room)
        return false;
    iconv_t converter = iconv_open("UTF-8", is_big_endian ? "UCS-4BE" : "UCS-4LE");
    if ((intptr_t)converter == -1)
        return fail_no_memory(ctx);
    const bool is_read = convert_strings(ctx, converter, values, width, room, t);
    iconv_close(converter);
    return is_read;
}

bool npy_read_strings(op_ctx *ctx, npy_string_type type, bool is_big_endian, byte_span values,
                      tensor *t)
{
    size_t size;
    if (__builtin_mul_overflow(tensor_count(t), type.width, &size) || size != values.size)
        return fail_data(ctx, t,
                         "it is truncated, or its header is wrong: %zu bytes are not strings of "
                         "%zu bytes in shape %s",
                         values.size, type.width, shape_phrase(&t->shape).text);
    if (!tensor_allocate(ctx, t))
        return false;
    if (type.is_unicode)
        return read_unicode(ctx, is_big_endian, values, type.width, t);
    for (size_t i = 0, count = tensor_count(t); i < count; i++)
        if (!element_set_string(ctx, t->data, i,
                                without_padding(padded_at(values, type.width, i), 1)))
            return false;
    return true;
}

byte_span npy_padded_strings(op_ctx *ctx, const tensor *t, size_t *width)
{
    const size_t count = tensor_count(t);
    *width = 1;
    for (size_t i = 0; i < count; i++) {
        const byte_span text = tensor_string(t, i);
        *width = text.size > *width ? text.size : *width;
        if (text.size > 0 && text.bytes[text.size - 1] == '\0') {
            error_set(ctx, ERR_UNSUPPORTED, "/outputs", NULL,
                      "string %zu ends with a zero byte, which NumPy would drop; ask for JSON or "
                      ".pb",
                      i);
            return (byte_span){0};
        }
    }
    char *bytes = ctx_zeroed(ctx, count, *width);
    for (size_t i = 0; bytes && i < count; i++)
        memcpy(bytes + i * *width, tensor_string(t, i).bytes, tensor_string(t, i).size);
    return (byte_span){bytes, count * *width};
}
