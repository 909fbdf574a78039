/* Taking text apart. Each take_ function moves `rest` past what it returns. */
#pragma once

#include <ctype.h>

#include "api/codecs/span.h"

static inline bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static inline bool spans_equal(byte_span a, byte_span b)
{
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

/* NULL if it is not there. */
static inline const char *span_find(byte_span span, const char *text)
{
    return memmem(span.bytes, span.size, text, strlen(text));
}

/* `is_kind` is a test of <ctype.h>. */
static inline size_t count_while(byte_span span, int (*is_kind)(int))
{
    size_t count = 0;
    while (count < span.size && is_kind((unsigned char)span.bytes[count]))
        count++;
    return count;
}

static inline bool span_is_all(byte_span span, int (*is_kind)(int))
{
    return span.size > 0 && count_while(span, is_kind) == span.size;
}

byte_span span_trimmed(byte_span span);

byte_span take_while(byte_span *rest, int (*is_kind)(int));

/* Whether `text` comes next, after any spaces and tabs. If not, `rest` stays. */
bool take_text(byte_span *rest, const char *text);

/* Digits in base 8, 10 or 16, after any spaces and tabs. False if there are none, or too many. */
bool take_number(byte_span *rest, unsigned base, size_t *number);

/* The next line that is not blank, without its end; empty if there is none. */
byte_span take_line(byte_span *rest);

/* The next stretch between spaces, separators, brackets and colours; empty if there is none. */
byte_span take_token(byte_span *rest);

/* The length of the terminal's colour code that `span` starts with, or 0. */
size_t colour_length(byte_span span);

/* From the bracket that `span` starts with to the one that closes it, or else to the end. */
byte_span bracketed(byte_span span);
