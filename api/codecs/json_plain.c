#include "api/codecs/json_plain.h"

#include <string.h>

#include "api/codecs/charconv.h"
#include "api/codecs/span.h"
#include "ops/core/sizes.h"

enum { LONGEST_TEXT = 4096, DEEPEST = 16, MOST_INTEGER_DIGITS = 18 };

const bool json_is_plain[256] = {[' ' ... '!'] = true, ['#' ... '['] = true, [']' ... '~'] = true};

typedef struct {
    api_ctx *api;
    json_document *document;
    const char *at, *end;
    size_t depth, deepest;
} reader;

/* The character at `at`, or 0 at the end. */
static inline char peek(const reader *r)
{
    return r->at < r->end ? *r->at : '\0';
}

static inline bool take(reader *r, char wanted)
{
    bool is_there = peek(r) == wanted;
    r->at += is_there;
    return is_there;
}

static inline bool take_after_space(reader *r, char wanted)
{
    if (take(r, wanted))
        return true;
    r->at = json_skip_space(r->at, r->end);
    return take(r, wanted);
}

/* After the opening quote. */
static bool read_string(reader *r, byte_span *text)
{
    const char *at = r->at, *end = r->end;
    while (at < end && json_is_plain[(unsigned char)*at])
        at++;
    *text = (byte_span){r->at, (size_t)(at - r->at)};
    r->at = at;
    return take(r, '"');
}

static size_t take_digits(reader *r)
{
    const char *start = r->at;
    while (peek(r) >= '0' && peek(r) <= '9')
        r->at++;
    return (size_t)(r->at - start);
}

/* After the whole part. */
static json_t *read_real(reader *r, const char *start)
{
    if (take(r, '.') && take_digits(r) == 0)
        return NULL;
    if (take(r, 'e') || take(r, 'E')) {
        if (!take(r, '+'))
            take(r, '-');
        if (take_digits(r) == 0)
            return NULL;
    }
    double value;
    return chars_to_f64(start, r->at, &value) ? json_real(value) : NULL;
}

static json_t *read_number(reader *r)
{
    const char *start = r->at;
    bool is_negative = take(r, '-');
    const char *digits = r->at;
    size_t count = take_digits(r);
    if (count == 0 || count > MOST_INTEGER_DIGITS || (count > 1 && *digits == '0'))
        return NULL;
    if (peek(r) == '.' || peek(r) == 'e' || peek(r) == 'E')
        return read_real(r, start);
    json_int_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = 10 * value + (digits[i] - '0');
    if (is_negative && value == 0)
        return json_real(-0.0);
    return json_integer(is_negative ? -value : value);
}

static bool take_word(reader *r, const char *word)
{
    bool is_there = span_starts_with((byte_span){r->at, (size_t)(r->end - r->at)}, word);
    r->at += is_there ? strlen(word) : 0;
    return is_there;
}

/* The value of a "data" key stays text, and the index of its cut stands in for it. */
static json_t *cut_data(reader *r)
{
    json_document *document = r->document;
    json_cut cut = {.begin = json_skip_space(r->at, r->end), .is_data = true};
    if (!json_measure_value(r->end, r->deepest - r->depth, &cut) || cut.end == cut.begin ||
        !json_add_cut(&r->api->op, document, cut))
        return NULL;
    r->at = cut.end;
    return json_integer((json_int_t)document->cut_count - 1);
}

static json_t *read_value(reader *r);

static json_t *read_array(reader *r)
{
    json_t *array = json_array();
    if (take_after_space(r, ']'))
        return array;
    do {
        if (json_array_append_new(array, read_value(r)) != 0)
            return NULL;
    } while (take_after_space(r, ','));
    return take(r, ']') ? array : NULL;
}

static json_t *read_object(reader *r)
{
    json_t *object = json_object();
    size_t members = 0;
    if (take_after_space(r, '}'))
        return object;
    do {
        byte_span key;
        if (!take_after_space(r, '"') || !read_string(r, &key) || !take_after_space(r, ':'))
            return NULL;
        json_t *value = span_is(key, "data") ? cut_data(r) : read_value(r);
        if (json_object_setn_new_nocheck(object, key.bytes, key.size, value) != 0)
            return NULL;
        members++;
    } while (take_after_space(r, ','));
    bool has_twin_keys = json_object_size(object) != members;
    return take(r, '}') && !has_twin_keys ? object : NULL;
}

static json_t *read_container(reader *r)
{
    if (r->depth == r->deepest)
        return NULL;
    r->depth++;
    json_t *container = *r->at++ == '{' ? read_object(r) : read_array(r);
    r->depth--;
    return container;
}

static json_t *read_value(reader *r)
{
    byte_span text;
    if (take_after_space(r, '"'))
        return read_string(r, &text) ? json_stringn_nocheck(text.bytes, text.size) : NULL;
    switch (peek(r)) {
    case '{':
    case '[':
        return read_container(r);
    case 't':
        return take_word(r, "true") ? json_true() : NULL;
    case 'f':
        return take_word(r, "false") ? json_false() : NULL;
    case 'n':
        return take_word(r, "null") ? json_null() : NULL;
    default:
        return read_number(r);
    }
}

bool json_read_plain(api_ctx *api, json_document *document)
{
    const api_limits *limits = &api->env->limits;
    if ((size_t)(document->end - document->text) > smaller(LONGEST_TEXT, limits->max_json_size))
        return false;
    json_document read = *document;
    reader r = {api, &read, read.text, read.end,
                .deepest = smaller(DEEPEST, limits->max_json_depth)};
    r.at = json_skip_space(r.at, r.end);
    read.root = peek(&r) == '{' ? read_container(&r) : NULL;
    if (!read.root || json_skip_space(r.at, r.end) != r.end)
        return false;
    *document = read;
    return true;
}
