#include "ops/graph/write/flat_tree.h"

#include <string.h>

enum {
    OFFSET_SIZE = 4,
    SLOT_SIZE = 2,
    VTABLE_HEAD = 2, /* slots, for its own size and the table's */
    TABLE_ALIGNMENT = 8,
    WEIGHT_ALIGNMENT = 16, /* kernels use a list of bytes where it lies */
};

static flat_object *make_object(op_ctx *ctx, flat_object object)
{
    return object.fields || object.scalars ? ctx_copy(ctx, &object, sizeof object) : NULL;
}

flat_object *flat_table(op_ctx *ctx, size_t slots)
{
    return make_object(
        ctx, (flat_object){FLAT_TABLE, slots, ctx_zeroed(ctx, slots, sizeof(flat_field))});
}

flat_object *flat_tables(op_ctx *ctx, size_t room)
{
    return make_object(ctx,
                       (flat_object){FLAT_TABLES, 0, ctx_zeroed(ctx, room, sizeof(flat_field))});
}

flat_object *flat_scalars(op_ctx *ctx, const void *values, size_t count, size_t size)
{
    return make_object(ctx, (flat_object){FLAT_SCALARS, count, .scalars = count > 0 ? values : "",
                                          .scalar_size = size});
}

flat_object *flat_text(op_ctx *ctx, const char *text)
{
    return flat_scalars(ctx, text, strlen(text), 1);
}

flat_object *flat_integers(op_ctx *ctx, const int64_t *values, size_t count, dtype stored)
{
    void *narrow = ctx_alloc(ctx, count, dtype_size(stored));
    for (size_t i = 0; narrow && i < count; i++)
        element_set_bits(stored, narrow, i, (uint64_t)values[i]);
    return flat_scalars(ctx, narrow, count, dtype_size(stored));
}

flat_object *flat_reals(op_ctx *ctx, const double *values, size_t count, dtype stored)
{
    void *narrow = ctx_alloc(ctx, count, dtype_size(stored));
    for (size_t i = 0; narrow && i < count; i++)
        element_set_real(stored, narrow, i, values[i]);
    return flat_scalars(ctx, narrow, count, dtype_size(stored));
}

void flat_set(flat_object *table, size_t slot, dtype stored, int64_t value)
{
    if (table)
        table->fields[slot] = (flat_field){dtype_size(stored), (uint64_t)value};
}

void flat_link(flat_object *table, size_t slot, flat_object *child)
{
    if (table)
        table->fields[slot] = (flat_field){.child = child};
}

size_t flat_append(flat_object *tables, flat_object *item)
{
    if (!tables)
        return 0;
    tables->fields[tables->count].child = item;
    return tables->count++;
}

flat_object *flat_child(const flat_object *object, size_t slot)
{
    return slot < flat_count(object) ? object->fields[slot].child : NULL;
}

/* Offsets lead forwards, so each object is placed before its children. */
typedef struct {
    uint8_t *bytes; /* zeroed; NULL while the size is being measured */
    size_t end;
} layout;

static size_t round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

static size_t reserve(layout *l, size_t size, size_t alignment)
{
    const size_t at = round_up(l->end, alignment);
    l->end = at + size;
    return at;
}

static void put(const layout *l, size_t at, uint64_t bits, size_t size)
{
    if (l->bytes)
        memcpy(l->bytes + at, &bits, size);
}

static size_t field_size(const flat_field *field)
{
    return field->child ? OFFSET_SIZE : field->size;
}

static size_t place(layout *l, const flat_object *object);

/* Goes over the fields of a table or the items of a list, which begin at `at`. */
static void place_children(layout *l, const flat_object *parent, size_t at)
{
    for (const flat_field *field = parent->fields; field < parent->fields + parent->count;
         field++) {
        if (field_size(field) == 0)
            continue;
        at = round_up(at, field_size(field));
        if (field->child)
            put(l, at, place(l, field->child) - at, OFFSET_SIZE);
        at += field_size(field);
    }
}

static size_t place_table(layout *l, const flat_object *table)
{
    size_t slots = table->count;
    while (slots > 0 && field_size(&table->fields[slots - 1]) == 0)
        slots--;
    const size_t vtable_size = (VTABLE_HEAD + slots) * SLOT_SIZE;
    const size_t vtable = reserve(l, vtable_size, SLOT_SIZE);
    const size_t start = reserve(l, OFFSET_SIZE, TABLE_ALIGNMENT);
    put(l, start, start - vtable, OFFSET_SIZE);
    for (size_t slot = 0; slot < slots; slot++) {
        const flat_field *field = &table->fields[slot];
        if (field_size(field) == 0)
            continue;
        const size_t at = reserve(l, field_size(field), field_size(field));
        put(l, at, field->bits, field->size);
        put(l, vtable + (VTABLE_HEAD + slot) * SLOT_SIZE, at - start, SLOT_SIZE);
    }
    put(l, vtable, vtable_size, SLOT_SIZE);
    put(l, vtable + SLOT_SIZE, l->end - start, SLOT_SIZE);
    place_children(l, table, start + OFFSET_SIZE);
    return start;
}

static size_t place_list(layout *l, const flat_object *list)
{
    const bool has_tables = list->kind == FLAT_TABLES;
    const size_t size = list->count * (has_tables ? OFFSET_SIZE : list->scalar_size);
    reserve(l, OFFSET_SIZE, 1);
    /* The spare byte ends a string. */
    const size_t items = reserve(l, size + 1, has_tables ? OFFSET_SIZE : WEIGHT_ALIGNMENT);
    put(l, items - OFFSET_SIZE, list->count, OFFSET_SIZE);
    if (has_tables)
        place_children(l, list, items);
    else if (l->bytes)
        memcpy(l->bytes + items, list->scalars, size);
    return items - OFFSET_SIZE;
}

static size_t place(layout *l, const flat_object *object)
{
    return object->kind == FLAT_TABLE ? place_table(l, object) : place_list(l, object);
}

bool check_flat_size(op_ctx *ctx, size_t size)
{
    return size <= INT32_MAX || fail(ctx, ERR_UNSUPPORTED, "/model",
                                     "the model would pass the 2 GiB that a FlatBuffer can hold");
}

void *flat_write(op_ctx *ctx, const flat_object *root, const char *identifier, size_t *size)
{
    enum { IDENTIFIER_SIZE = 4, HEAD_SIZE = OFFSET_SIZE + IDENTIFIER_SIZE };
    if (!ctx_check_memory(ctx))
        return NULL;
    layout measured = {NULL, HEAD_SIZE};
    place(&measured, root);
    *size = round_up(measured.end, WEIGHT_ALIGNMENT);
    layout l = {check_flat_size(ctx, *size) ? ctx_zeroed(ctx, *size, 1) : NULL, HEAD_SIZE};
    if (!l.bytes)
        return NULL;
    put(&l, 0, place(&l, root), OFFSET_SIZE);
    memcpy(l.bytes + OFFSET_SIZE, identifier, IDENTIFIER_SIZE);
    return l.bytes;
}
