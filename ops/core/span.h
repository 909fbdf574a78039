/* Small tests on bytes that have no NUL after them. */
#pragma once

#include <string.h>

#include "ops/core/byte_string.h"

static inline byte_span span_of(const char *text)
{
    return (byte_span){text, strlen(text)};
}

static inline byte_span span_after(byte_span span, size_t skipped)
{
    return skipped > 0 ? (byte_span){span.bytes + skipped, span.size - skipped} : span;
}

static inline bool span_starts_with(byte_span span, const char *prefix)
{
    size_t length = strlen(prefix);
    return span.size >= length && memcmp(span.bytes, prefix, length) == 0;
}

static inline bool span_ends_with(byte_span span, const char *suffix)
{
    size_t length = strlen(suffix);
    return span.size >= length && span_starts_with(span_after(span, span.size - length), suffix);
}

static inline bool span_is(byte_span span, const char *text)
{
    return span.size == strlen(text) && (span.size == 0 || span_starts_with(span, text));
}

static inline bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c) != NULL;
}

static inline const char *span_end(byte_span span)
{
    return span.bytes + span.size;
}

static inline byte_span span_between(const char *begin, const char *end)
{
    return (byte_span){begin, (size_t)(end - begin)};
}
