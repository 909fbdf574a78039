/* Values as firmware prints them: separated by commas, spaces or lines, or as a C initializer. */
#pragma once

#include "api/codecs/chain.h"

/* How to read digits that have no 0x before them. */
typedef enum { DIGITS_UNSTATED, DIGITS_DECIMAL, DIGITS_HEX } dump_digits;

typedef struct {
    byte_span text;
    dump_digits digits;
    /* Of elements, or SIZE_MAX. It tells hex bytes from hex elements, and separators from decimal
     * commas. */
    size_t likely_count;
    bool is_word; /* typed in on one line, where a comma always separates */
} text_dump;

/* The datatype that a C declaration states, or else `usual` for decimals. DT_NONE for hex. */
dtype text_dump_datatype(op_ctx *ctx, const text_dump *dump, dtype usual);

/* Reads values of t->dtype into t->data. `found` is the declared or nested shape, or else flat. */
bool text_dump_read(op_ctx *ctx, const text_dump *dump, tensor *t, shape *found);

/* One value to a line. */
void text_dump_write(byte_chain *out, const tensor *t);
