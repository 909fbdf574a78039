/* Regular expressions, matched in time linear in the text.
 *
 * A pattern comes with a request, and the C library's matcher would let one request harm the
 * others: its time and memory can grow exponentially, it allocates outside the arena, and it cannot
 * be cancelled. */
#pragma once

#include "ops/core/byte_string.h"

typedef struct regex regex;

/* NULL on failure. The pattern is a POSIX extended one, and needs a group. Beyond POSIX, \d, \s, \w
 * and their capitals name classes, and \t is a tab. */
regex *regex_compile(op_ctx *ctx, const char *pattern);

/* NULL on failure, which lies at `where`. The pattern has RE2's syntax, and matches only a whole
 * text, of UTF-8. Flags, \p, \Q and characters beyond ASCII within brackets are refused. */
regex *regex_compile_whole(op_ctx *ctx, const char *pattern, const char *where);

/* Sets `group` to what the first group holds in the leftmost longest match, which is empty if the
 * group took no part. Its `bytes` are NULL if there is no match. False if time ran out. */
bool regex_search(regex *r, byte_span line, byte_span *group);
