#include "ops/graph/flatbuffer.h"

#include "ops/core/half.h"

static bool holds(flatbuffer *buffer, size_t at, size_t size)
{
    bool is_inside = at <= buffer->size && size <= buffer->size - at;
    buffer->is_damaged |= !is_inside;
    return is_inside;
}

static int64_t read_at(flatbuffer *buffer, size_t at, dtype type)
{
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } aligned = {.u64 = 0};
    if (holds(buffer, at, dtype_size(type)))
        memcpy(&aligned, buffer->bytes + at, dtype_size(type));
    return element_integer(type, &aligned, 0);
}

/* Where the offset stored at `at` leads, if four bytes are there; else 0. */
static size_t follow(flatbuffer *buffer, size_t at)
{
    size_t target = at + (size_t)read_at(buffer, at, DT_U32);
    return holds(buffer, target, 4) ? target : 0;
}

static size_t vtable_of(fb_table table)
{
    return table.at - (size_t)read_at(table.buffer, table.at, DT_I32);
}

int fb_field_count(fb_table table)
{
    return table.at > 0 ? (int)(read_at(table.buffer, vtable_of(table), DT_U16) - 4) / 2 : 0;
}

size_t fb_field_position(fb_table table, int field)
{
    if (table.at == 0)
        return 0;
    size_t vtable = vtable_of(table);
    int64_t slot = 4 + 2 * (int64_t)field;
    if (slot + 2 > read_at(table.buffer, vtable, DT_U16))
        return 0;
    size_t offset = (size_t)read_at(table.buffer, vtable + (size_t)slot, DT_U16);
    return offset > 0 ? table.at + offset : 0;
}

fb_table fb_root(flatbuffer *buffer)
{
    return (fb_table){buffer, follow(buffer, 0)};
}

bool fb_has(fb_table table, int field)
{
    return fb_field_position(table, field) > 0;
}

fb_table fb_child(fb_table table, int field)
{
    size_t at = fb_field_position(table, field);
    return (fb_table){table.buffer, at > 0 ? follow(table.buffer, at) : 0};
}

int64_t fb_integer(fb_table table, int field, dtype type, int64_t fallback)
{
    size_t at = fb_field_position(table, field);
    return at > 0 ? read_at(table.buffer, at, type) : fallback;
}

float fb_float(fb_table table, int field)
{
    return f32_from_bits((uint32_t)fb_integer(table, field, DT_U32, 0));
}

fb_vector fb_list(fb_table table, int field, size_t element_size)
{
    size_t at = fb_child(table, field).at;
    size_t count = at > 0 ? (size_t)read_at(table.buffer, at, DT_U32) : 0;
    bool is_whole = at > 0 && holds(table.buffer, at + 4, count * element_size);
    return is_whole ? (fb_vector){table.buffer, at + 4, count} : (fb_vector){table.buffer};
}

fb_table fb_table_at(fb_vector tables, size_t index)
{
    return (fb_table){tables.buffer,
                      index < tables.count ? follow(tables.buffer, tables.at + 4 * index) : 0};
}

int64_t fb_integer_at(fb_vector vector, size_t index, dtype type)
{
    return index < vector.count ? read_at(vector.buffer, vector.at + index * dtype_size(type), type)
                                : 0;
}

float fb_float_at(fb_vector vector, size_t index)
{
    return f32_from_bits((uint32_t)fb_integer_at(vector, index, DT_U32));
}

bool fb_text_is(fb_vector text, const char *expected)
{
    return text.count == strlen(expected) && memcmp(fb_bytes(text), expected, text.count) == 0;
}
