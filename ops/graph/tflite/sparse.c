/* Sparse weights, which become dense as they are read.
 *
 * The file walks the tensor level by level: its axes in blocks, and then the axes within a block. A
 * level is dense, or lists for each place of the level above which of its indexes are present. */
#include <string.h>

#include "ops/graph/tflite/fields.h"
#include "ops/graph/tflite/reader.h"

enum { INDEXES_INT32 = 1, INDEXES_UINT16, INDEXES_UINT8 };

enum { MOST_LEVELS = 2 * MAX_RANK };

typedef struct {
    fb_vector values;
    dtype stored;
} index_list;

typedef struct {
    bool is_dense;
    size_t extent, step; /* the step is in the dense tensor */
    index_list segments, indexes;
} level;

typedef struct {
    level levels[MOST_LEVELS];
    size_t level_count;
    const char *values;
    size_t value_count, element_size;
    char *dense;
} sparse_walk;

static index_list read_index_list(fb_table table, int field)
{
    const int64_t kind = fb_integer(table, field - 1, DT_U8, 0);
    const dtype stored = kind == INDEXES_UINT8 ? DT_U8 : kind == INDEXES_UINT16 ? DT_U16 : DT_I32;
    return (index_list){fb_list(fb_child(table, field), 0, dtype_size(stored)), stored};
}

/* A negative one comes out too large for any use. */
static size_t index_at(const index_list *list, size_t position)
{
    return (size_t)fb_integer_at(list->values, position, list->stored);
}

/* False if the levels do not describe a tensor of shape `whole`. */
static bool read_levels(fb_table sparsity, const shape *whole, sparse_walk *walk)
{
    const fb_vector order = fb_list(sparsity, SPARSITY_ORDER, 4);
    const fb_vector blocked = fb_list(sparsity, SPARSITY_BLOCK_MAP, 4);
    const fb_vector tables = fb_list(sparsity, SPARSITY_LEVELS, 4);
    const size_t rank = (size_t)whole->rank;
    walk->level_count = rank + blocked.count;
    if (blocked.count > rank || order.count != walk->level_count || tables.count != order.count)
        return false;

    level *by_axis[MOST_LEVELS] = {0};
    size_t strides[MAX_RANK];
    shape_strides(whole, strides);
    for (size_t i = 0; i < walk->level_count; i++) {
        const fb_table table = fb_table_at(tables, i);
        const size_t axis = (size_t)fb_integer_at(order, i, DT_I32);
        if (axis >= walk->level_count || by_axis[axis])
            return false;
        by_axis[axis] = &walk->levels[i];
        walk->levels[i] =
            (level){.is_dense = fb_integer(table, LEVEL_FORMAT, DT_I8, 0) == 0,
                    .extent = axis < rank ? (size_t)whole->dims[axis]
                                          : (size_t)fb_integer(table, LEVEL_DENSE_SIZE, DT_I32, 0),
                    .step = axis < rank ? strides[axis] : 0,
                    .segments = read_index_list(table, LEVEL_SEGMENTS),
                    .indexes = read_index_list(table, LEVEL_INDEXES)};
    }
    for (size_t i = 0; i < blocked.count; i++) {
        const size_t axis = (size_t)fb_integer_at(blocked, i, DT_I32);
        level *within = by_axis[rank + i];
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): `order` is a permutation */
        if (axis >= rank || within->extent == 0 || by_axis[axis]->extent % within->extent != 0)
            return false;
        within->step = by_axis[axis]->step;
        by_axis[axis]->step *= within->extent;
        by_axis[axis]->extent /= within->extent;
    }
    return true;
}

/* `place` counts the entries of the level above. False if a list leads out of bounds. Each call
 * ends in a stored value or a segment of its own, so the time is in proportion to the file. */
static bool scatter(const sparse_walk *walk, size_t depth, size_t place, size_t offset)
{
    if (depth == walk->level_count) {
        if (place >= walk->value_count)
            return false;
        const size_t size = walk->element_size;
        memcpy(walk->dense + offset * size, walk->values + place * size, size);
        return true;
    }
    const level *l = &walk->levels[depth];
    if (!l->is_dense && place + 1 >= l->segments.values.count)
        return false;
    const size_t first = l->is_dense ? place * l->extent : index_at(&l->segments, place);
    const size_t end = l->is_dense ? first + l->extent : index_at(&l->segments, place + 1);
    if (first > end || (!l->is_dense && end > l->indexes.values.count))
        return false;
    for (size_t i = first; i < end; i++) {
        const size_t index = l->is_dense ? i - first : index_at(&l->indexes, i);
        if (index >= l->extent || !scatter(walk, depth + 1, i, offset + index * l->step))
            return false;
    }
    return true;
}

bool read_sparse_values(tflite_reader *r, fb_table sparsity, fb_vector data, tensor *t)
{
    const size_t size = dtype_size(t->dtype);
    sparse_walk walk = {
        .values = fb_bytes(data), .value_count = data.count / size, .element_size = size};
    const bool is_sound = shape_is_known(&t->shape) && read_levels(sparsity, &t->shape, &walk);
    if (is_sound && !(walk.dense = ctx_zeroed(r->ctx, tensor_count(t), size)))
        return false;
    if (is_sound && (tensor_count(t) == 0 || scatter(&walk, 0, 0, 0)))
        return set_constant(r->ctx, t, walk.dense, tensor_bytes(t));
    return check_intact(r) &&
           fail_model(r->ctx,
                      "the sparse weights %s have indexes that do not fit their shape %s "
                      "and their %zu values",
                      quoted(t->name).text, shape_phrase(&t->shape).text, walk.value_count);
}
