#include "api/codecs/string_values.h"

#include <stdio.h>
#include <stdlib.h>

#include "api/codecs/json_memory.h"
#include "api/codecs/span.h"
#include "ops/core/phrase.h"

#define HEX_KEY "hex"
enum { PREFIX_SIZE = sizeof(uint32_t) };

static bool is_hex(const json_t *digits)
{
    const size_t size = json_string_length(digits);
    return json_is_string(digits) && size % 2 == 0 &&
           strspn(json_string_value(digits), "0123456789abcdefABCDEF") == size;
}

static bool string_from_hex(op_ctx *ctx, const json_t *digits, const tensor *t, size_t index)
{
    const char *text = json_string_value(digits);
    const size_t size = json_string_length(digits) / 2;
    char *bytes = element_new_string(ctx, t->data, index, size);
    for (size_t i = 0; bytes && i < size; i++)
        bytes[i] = (char)strtol((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
    return bytes != NULL;
}

bool string_from_json(op_ctx *ctx, byte_span json, const tensor *t, size_t index)
{
    const arena_mark before = ctx->arena->top;
    json_error_t error;
    const json_t *value = json_load_with_nuls(json.bytes, json.size, &error);
    const json_t *digits = json_object_size(value) == 1 ? json_object_get(value, HEX_KEY) : NULL;
    if (!json_is_string(value) && !is_hex(digits)) {
        phrase where = {0};
        phrase_add(&where, "%s/data/%zu", t->path, index);
        return ctx_check_memory(ctx) &&
               fail(ctx, ERR_DATA, where.text,
                    "element %zu of %s is %s, which BYTES cannot hold; give a string of UTF-8, or "
                    "bytes as in {\"" HEX_KEY "\": \"ff00\"}",
                    index, t->path, quoted_span(json.bytes, json.size).text);
    }
    const byte_span text = {json_string_value(value), json_string_length(value)};
    const bool is_read = digits ? string_from_hex(ctx, digits, t, index)
                                : element_set_string(ctx, t->data, index, text);
    arena_rewind(ctx->arena, before);
    return is_read;
}

const char *string_as_json(op_ctx *ctx, byte_span text)
{
    json_t *value = json_stringn(text.bytes, text.size); /* NULL unless it is UTF-8 */
    if (!value) {
        char *digits = ctx_alloc(ctx, text.size + 1, 2);
        for (size_t i = 0; digits && i < text.size; i++)
            snprintf(digits + 2 * i, sizeof "ff", "%02x", (uint8_t)text.bytes[i]);
        value = digits ? json_pack("{ss%}", HEX_KEY, digits, 2 * text.size) : NULL;
    }
    const char *json = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    return ctx_check_memory(ctx) ? json : NULL;
}

bool strings_from_text(op_ctx *ctx, byte_span text, tensor *t, shape *found)
{
    text = span_without_bom(text);
    const char line_end = text.size > 0 && memchr(text.bytes, '\n', text.size) ? '\n' : '\r';
    size_t count = text.size > 0 && text.bytes[text.size - 1] != line_end;
    for (size_t i = 0; i < text.size; i++)
        count += text.bytes[i] == line_end;
    *found = (shape){1, {(int64_t)count}};
    if (!(t->data = ctx_alloc(ctx, count, dtype_size(DT_BYTES))))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *end = text.size > 0 ? memchr(text.bytes, line_end, text.size) : NULL;
        byte_span own = {text.bytes, end ? (size_t)(end - text.bytes) : text.size};
        text = span_after(text, own.size + (end != NULL));
        own.size -= span_ends_with(own, "\r");
        if (!element_set_string(ctx, t->data, i, own))
            return false;
    }
    return true;
}

bool strings_write_text(byte_chain *out, const tensor *t)
{
    for (size_t i = 0, count = tensor_count(t); i < count; i++) {
        const byte_span text = tensor_string(t, i);
        if (memchr(text.bytes, '\n', text.size) || span_ends_with(text, "\r"))
            return fail(out->ctx, ERR_UNSUPPORTED, "/outputs",
                        "string %zu has a line break, which a text file cannot hold; ask for JSON "
                        "or .pb",
                        i);
        chain_write(out, text.bytes, text.size);
        chain_text(out, "\n");
        if (!ctx_check_memory(out->ctx))
            return false;
    }
    return true;
}

/* False if `rest` does not start with a whole string. */
static bool take_raw_string(byte_span *rest, byte_span *text)
{
    uint32_t size;
    if (rest->size < PREFIX_SIZE)
        return false;
    memcpy(&size, rest->bytes, PREFIX_SIZE);
    if (size > rest->size - PREFIX_SIZE)
        return false;
    *text = (byte_span){rest->bytes + PREFIX_SIZE, size};
    *rest = span_after(*rest, PREFIX_SIZE + text->size);
    return true;
}

size_t raw_string_count(byte_span bytes)
{
    size_t count = 0;
    for (byte_span text; take_raw_string(&bytes, &text);)
        count++;
    return count;
}

bool strings_from_raw(op_ctx *ctx, byte_span bytes, const char *label, tensor *t)
{
    const size_t count = raw_string_count(bytes);
    if (count != tensor_count(t))
        return fail_data(ctx, t,
                         "%s has %zu string%s, but shape %s takes %zu; put each string after its "
                         "size, in four bytes",
                         label, count, plural(count), shape_phrase(&t->shape).text,
                         tensor_count(t));
    if (!tensor_allocate(ctx, t))
        return false;
    byte_span text;
    for (size_t i = 0; take_raw_string(&bytes, &text); i++)
        if (!element_set_string(ctx, t->data, i, text))
            return false;
    return bytes.size == 0 ||
           fail_data(ctx, t,
                     "%s has %zu byte%s after its last whole string; put each string after its "
                     "size, in four bytes",
                     label, bytes.size, plural(bytes.size));
}

byte_span strings_as_raw(op_ctx *ctx, const tensor *t)
{
    const size_t count = tensor_count(t), text_size = total_string_size(t);
    /* No limit on memory lets SIZE_MAX through, so each string's size fits its prefix. */
    const size_t size = text_size <= UINT32_MAX ? text_size + count * PREFIX_SIZE : SIZE_MAX;
    char *const bytes = ctx_alloc(ctx, size, 1), *at = bytes;
    for (size_t i = 0; bytes && i < count; i++) {
        const byte_span text = tensor_string(t, i);
        at = mempcpy(at, &(uint32_t){(uint32_t)text.size}, PREFIX_SIZE);
        at = mempcpy(at, text.bytes, text.size);
    }
    return (byte_span){bytes, bytes ? size : 0};
}
