/* Pieces of messages, returned by value: fail(..., "%s", shape_phrase(&s).text). */
#pragma once

#include "ops/core/error.h"

typedef struct {
    char text[320];
} phrase;

void phrase_add(phrase *p, const char *format, ...) PRINTF_LIKE(2);

/* Adds item `index` of a list of `count`, as in "a, b or c". */
void phrase_add_item(phrase *p, size_t index, size_t count, const char *conjunction,
                     const char *item);

/* Users' text in single quotes, cut to 60 bytes so that a message can quote three pieces. */
phrase quoted(const char *text);
phrase quoted_span(const char *text, size_t size);

phrase shape_phrase(const shape *s);
phrase dtypes_phrase(dtype_set set);
phrase bytes_phrase(size_t bytes);

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Replaces control characters and bytes that are not UTF-8 with '?'. */
void make_printable(char *text);

/* Edits between two names, ignoring letter case and underscores. */
size_t name_distance(const char *a, const char *b);

/* "; did you mean 'x'?" if one of the NULL-terminated `names` is close, or else "; use a or b". */
phrase suggestion(const char *name, const char *const *names);
