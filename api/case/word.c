#include "api/case/word.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "api/codecs/json_document.h"
#include "api/codecs/json_fields.h"
#include "api/codecs/span.h"
#include "ops/core/phrase.h"

#define SPACES " \t\r\n"

static byte_span trimmed(byte_span text)
{
    text = text.size > 0 ? span_without_bom(text) : span_of("");
    text = span_after(text,
                      (size_t)(json_skip_space(text.bytes, text.bytes + text.size) - text.bytes));
    while (text.size > 0 && isspace((unsigned char)text.bytes[text.size - 1]))
        text.size--;
    return text;
}

json_t *word_as_string(op_ctx *ctx, const char *name, byte_span text)
{
    text = trimmed(text);
    json_t *string =
        memchr(text.bytes, '\0', text.size) ? NULL : json_stringn(text.bytes, text.size);
    if (!string && ctx_check_memory(ctx))
        error_set(ctx, ERR_MALFORMED, "", NULL, "%s takes UTF-8 text, not binary data",
                  quoted(name).text);
    return string;
}

static json_t *next_number(const char **at, bool is_shape)
{
    char *integer_end, *end;
    errno = 0;
    long long integer = strtoll(*at, &integer_end, 10);
    bool fits = errno == 0;
    double real = strtod(*at, &end);
    bool is_integer = is_shape || integer_end == end; /* strtod takes the shape 0x3 for hex */
    end = is_integer ? integer_end : end;
    json_t *number = end == *at           ? NULL
                     : is_integer && fits ? json_integer(integer)
                                          : json_real(real);
    *at = end;
    return number;
}

/* NULL, with no error, if the text is something else. */
static json_t *numbers_in(const char *text, bool is_shape)
{
    bool is_list = *text == '[' || *text == '(';
    const char *at = text + is_list, *closer = !is_list ? "" : *text == '[' ? "]" : ")";
    json_t *list = json_array();
    for (at += strspn(at, SPACES); *at != *closer; at += strspn(at, SPACES)) {
        if (json_array_append_new(list, next_number(&at, is_shape)) != 0)
            return NULL;
        const char *number_end = at;
        at += strspn(at, SPACES);
        at += *at == ',' || (is_shape && *at == 'x');
        if (at == number_end && *at != *closer)
            return NULL;
    }
    if (strcmp(at, closer) != 0)
        return NULL;
    return is_list || is_shape || json_array_size(list) > 1 ? list : json_array_get(list, 0);
}

json_t *word_as_numbers(op_ctx *ctx, const char *name, byte_span text, bool is_shape)
{
    const char *string = json_string_value(word_as_string(ctx, name, text));
    json_t *numbers = string ? numbers_in(string, is_shape) : NULL;
    if (string && !numbers && ctx_check_memory(ctx))
        error_set(ctx, ERR_MALFORMED, "", NULL, "%s is %s; give %s", quoted(name).text,
                  quoted(string).text,
                  is_shape ? "whole sizes, as 2,3" : "a finite number, or several with commas");
    return numbers;
}

json_t *word_as_any(api_ctx *api, const char *name, byte_span text)
{
    text = trimmed(text);
    if (span_starts_with(text, "{") || span_starts_with(text, "[")) {
        json_document document;
        bool is_read = json_document_read(api, text, 1, &document) ||
                       error_prefix(&api->op, quoted(name).text);
        return is_read ? document.root : NULL;
    }
    json_t *string = word_as_string(&api->op, name, text);
    json_t *numbers = string ? numbers_in(json_string_value(string), false) : NULL;
    return numbers ? numbers : string;
}

json_t *as_tolerance(json_t *value)
{
    int64_t ulps;
    return json_whole_number(value, &ulps) ? json_pack("{sO}", "ulp", value) : value;
}

size_t word_as_index(const char *text)
{
    return *text && !text[strspn(text, "0123456789")] ? strtoull(text, NULL, 10) : SIZE_MAX;
}

bool word_is_values(byte_span text)
{
    static const char plain[] = "0123456789+-.,eE ";
    if (span_starts_with(text, "[") || span_starts_with(text, "{") || span_starts_with(text, "("))
        return true;
    size_t digits = 0, others = 0;
    for (size_t i = 0; i < text.size; i++) {
        digits += text.bytes[i] >= '0' && text.bytes[i] <= '9';
        others += !memchr(plain, text.bytes[i], sizeof plain - 1);
    }
    bool is_hex = span_starts_with(text, "0x") && !memchr(text.bytes, '.', text.size);
    return is_hex || (digits > 0 && others == 0);
}
