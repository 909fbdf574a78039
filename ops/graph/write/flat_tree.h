/* A FlatBuffer as a tree in memory, which can be changed and then written. Build it without
 * checking each step: every function takes NULL for an object, and flat_write tells of a lack of
 * memory. */
#pragma once

#include "ops/core/context.h"

typedef struct flat_object flat_object;

/* All zeros for one that is absent. */
typedef struct {
    size_t size; /* of a scalar, which lies in the low bytes of `bits` */
    uint64_t bits;
    flat_object *child;
} flat_field;

struct flat_object {
    enum { FLAT_TABLE, FLAT_TABLES, FLAT_SCALARS } kind;
    size_t count;
    flat_field *fields;  /* a table's by slot, or one child for each item of a list of tables */
    const void *scalars; /* need not be aligned */
    size_t scalar_size;
};

flat_object *flat_table(op_ctx *ctx, size_t slots);

/* An empty list, to which flat_append may add `room` tables. */
flat_object *flat_tables(op_ctx *ctx, size_t room);

/* `values` must outlive the tree. A string is a list of bytes. */
flat_object *flat_scalars(op_ctx *ctx, const void *values, size_t count, size_t size);
flat_object *flat_text(op_ctx *ctx, const char *text);

/* Each converts the values to `stored`. */
flat_object *flat_integers(op_ctx *ctx, const int64_t *values, size_t count, dtype stored);
flat_object *flat_reals(op_ctx *ctx, const double *values, size_t count, dtype stored);

void flat_set(flat_object *table, size_t slot, dtype stored, int64_t value);
void flat_link(flat_object *table, size_t slot, flat_object *child);

/* Gives the item's index. */
size_t flat_append(flat_object *tables, flat_object *item);

/* A table's field or a list's item; NULL if it is absent. */
flat_object *flat_child(const flat_object *object, size_t slot);

static inline size_t flat_count(const flat_object *list)
{
    return list ? list->count : 0;
}

/* Refuses a size that a FlatBuffer's offsets cannot span. */
bool check_flat_size(op_ctx *ctx, size_t size);

/* `identifier` has four characters. NULL on failure. */
void *flat_write(op_ctx *ctx, const flat_object *root, const char *identifier, size_t *size);
