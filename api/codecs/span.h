/* Small tests on bytes that have no NUL after them. */
#pragma once

#include <string.h>

#include "api/codecs/chain.h"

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

static inline bool span_is_utf16(byte_span span)
{
    return span_starts_with(span, "\xff\xfe") || span_starts_with(span, "\xfe\xff");
}

static inline byte_span span_without_bom(byte_span span)
{
    return span_after(span, span_starts_with(span, "\xef\xbb\xbf") ? 3 : 0);
}
