/* Reads FlatBuffers from untrusted bytes. A read that would leave them marks the buffer as damaged
 * and gives the default or nothing, so a reader can check once after many reads. */
#pragma once

#include "ops/core/dtype.h"

typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool is_damaged;
} flatbuffer;

typedef struct {
    flatbuffer *buffer;
    size_t at; /* 0 for one that is absent */
} fb_table;

typedef struct {
    flatbuffer *buffer;
    size_t at, count;
} fb_vector;

fb_table fb_root(flatbuffer *buffer);
fb_table fb_child(fb_table table, int field);
bool fb_has(fb_table table, int field);

/* No field from this number on is present. */
int fb_field_count(fb_table table);

/* Where the field's own bytes lie; 0 if it is absent. */
size_t fb_field_position(fb_table table, int field);

/* `type` is how the value is stored. */
int64_t fb_integer(fb_table table, int field, dtype type, int64_t fallback);
float fb_float(fb_table table, int field);

/* A string is a vector of bytes, and tables take 4 each. */
fb_vector fb_list(fb_table table, int field, size_t element_size);
fb_table fb_table_at(fb_vector tables, size_t index);
int64_t fb_integer_at(fb_vector vector, size_t index, dtype type);
float fb_float_at(fb_vector vector, size_t index);

static inline const char *fb_bytes(fb_vector vector)
{
    return (const char *)vector.buffer->bytes + vector.at;
}

bool fb_text_is(fb_vector text, const char *expected);
