/* The marks that start text files, beside the tests of ops/core/span.h. */
#pragma once

#include "api/codecs/chain.h"
#include "ops/core/span.h"

static inline bool span_is_utf16(byte_span span)
{
    return span_starts_with(span, "\xff\xfe") || span_starts_with(span, "\xfe\xff");
}

static inline byte_span span_without_bom(byte_span span)
{
    return span_after(span, span_starts_with(span, "\xef\xbb\xbf") ? 3 : 0);
}
