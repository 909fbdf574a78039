/* Attributes that lie outside the options tables: a custom operator's, the quantization of a
 * node's intermediate tensors, and whether a shape is computed. */
#include <string.h>

#include "ops/dialects/tflite/shared/computed_shape.h"
#include "ops/graph/step.h"
#include "ops/graph/tflite/fields.h"
#include "ops/graph/tflite/reader.h"

/* A FlexBuffer gives each value a byte: its type, above two bits for the width of what it leads to.
 */
enum { FLEX_INT = 1, FLEX_UINT, FLEX_FLOAT, FLEX_MAP = 9, FLEX_BOOL = 26, FLEX_WIDTH_BITS = 2 };

typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool is_damaged;
} flexbuffer;

static uint64_t flex_bits(flexbuffer *f, size_t at, size_t width)
{
    uint64_t bits = 0;
    if (width <= sizeof bits && at <= f->size && width <= f->size - at)
        memcpy(&bits, f->bytes + at, width);
    else
        f->is_damaged = true;
    return bits;
}

/* Offsets lead backwards. One that leads before the start wraps, and the next read refuses it. */
static size_t flex_follow(flexbuffer *f, size_t at, size_t width)
{
    return at - (size_t)flex_bits(f, at, width);
}

/* False for what is no number. */
static bool read_flex_number(flexbuffer *f, size_t at, size_t width, uint64_t type,
                             attr_value *value)
{
    static const dtype signed_types[] = {[1] = DT_I8, [2] = DT_I16, [4] = DT_I32, [8] = DT_I64};
    uint64_t bits = 0;
    element_set_bits(signed_types[width], &bits, 0, flex_bits(f, at, width));
    if (type == FLEX_FLOAT && width >= sizeof(float)) {
        value->kind = VALUE_REAL;
        value->real = element_real(width == sizeof(float) ? DT_F32 : DT_F64, &bits, 0);
        return true;
    }
    value->kind = type == FLEX_BOOL ? VALUE_BOOL : VALUE_INT;
    value->integer = type == FLEX_INT    ? element_integer(signed_types[width], &bits, 0)
                     : type == FLEX_BOOL ? bits != 0
                                         : (int64_t)bits;
    return type == FLEX_INT || type == FLEX_UINT || type == FLEX_BOOL;
}

static bool is_key(const flexbuffer *f, size_t at, const char *name)
{
    const size_t size = strlen(name) + 1;
    return at <= f->size && size <= f->size - at && memcmp(f->bytes + at, name, size) == 0;
}

/* The buffer ends with its root's offset, type and width. A map's values follow the offset of its
 * keys, their width and its size, and are followed by their types. */
static bool find_flex_number(flexbuffer *f, attr_value *value)
{
    const size_t root_width = (size_t)flex_bits(f, f->size - 1, 1);
    const uint64_t root_type = flex_bits(f, f->size - 2, 1);
    const size_t width = (size_t)1 << (root_type & ((1 << FLEX_WIDTH_BITS) - 1));
    const size_t map = flex_follow(f, f->size - 2 - root_width, root_width);
    const size_t count = (size_t)flex_bits(f, map - width, width);
    const size_t key_width = (size_t)flex_bits(f, map - 2 * width, width);
    const size_t keys = flex_follow(f, map - 3 * width, width);
    f->is_damaged |= root_type >> FLEX_WIDTH_BITS != FLEX_MAP || count > f->size;
    for (size_t i = 0; !f->is_damaged && i < count; i++) {
        if (!is_key(f, flex_follow(f, keys + i * key_width, key_width), value->name))
            continue;
        const uint64_t type = flex_bits(f, map + count * width + i, 1) >> FLEX_WIDTH_BITS;
        return read_flex_number(f, map + i * width, width, type, value);
    }
    return false;
}

/* As the kernels do, it passes over the keys that the operator does not know. */
static bool read_custom_options(tflite_reader *r, fb_vector bytes, graph_node *node)
{
    flexbuffer f = {(const uint8_t *)fb_bytes(bytes), bytes.count};
    for (const attr_def *def = node_version(node)->attrs; def && def->name; def++) {
        attr_value value = {def->name};
        if (find_flex_number(&f, &value))
            node->attrs[node->attr_count++] = value;
    }
    return !f.is_damaged ||
           set_problem(r->ctx, node, ERR_MODEL, "its custom options are no FlexBuffer map");
}

/* MediaPipe stores a C struct: the padding, in which SAME is 1, and the strides. */
static bool read_mediapipe_options(tflite_reader *r, fb_vector bytes, graph_node *node)
{
    int32_t fields[3];
    if (bytes.count < sizeof fields)
        return set_problem(r->ctx, node, ERR_MODEL, "its custom options are too short");
    memcpy(fields, fb_bytes(bytes), sizeof fields);
    const attr_value values[] = {{"padding", VALUE_INT, .integer = (int64_t)fields[0] - 1},
                                 {"stride_w", VALUE_INT, .integer = fields[1]},
                                 {"stride_h", VALUE_INT, .integer = fields[2]}};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        node->attrs[node->attr_count++] = values[i];
    return true;
}

static bool read_intermediates(tflite_reader *r, fb_vector list, const graph *g, graph_node *node)
{
    double *scales = ctx_zeroed(r->ctx, list.count, sizeof *scales);
    int64_t *zero_points = ctx_zeroed(r->ctx, list.count, sizeof *zero_points);
    if (!scales || !zero_points)
        return false;
    for (size_t i = 0; i < list.count; i++) {
        const size_t index = (size_t)fb_integer_at(list, i, DT_I32);
        if (index >= g->tensor_count)
            return set_problem(r->ctx, node, ERR_MODEL,
                               "an intermediate is no tensor of the model");
        const quantization *q = &g->tensors[index].tensor.quant;
        scales[i] = q->count > 0 ? q->scales[0] : 0;
        zero_points[i] = q->count > 0 ? q->zero_points[0] : 0;
    }
    node->attrs[node->attr_count++] =
        (attr_value){"intermediate_scales", VALUE_REALS, .reals = {list.count, scales}};
    node->attrs[node->attr_count++] =
        (attr_value){"intermediate_zero_points", VALUE_INTS, .ints = {list.count, zero_points}};
    return true;
}

static bool computes_shape(const graph *g, const graph_node *node)
{
    const op_def *def = node_version(node);
    if (!attr_find(def->attrs, COMPUTED_SHAPE))
        return false;
    for (size_t i = 0; i < node->input_count; i++)
        if ((port_at(def->inputs, i)->flags & PORT_VALUE) && node->inputs[i] != NOWHERE)
            return !g->tensors[node->inputs[i]].tensor.is_weight;
    return false;
}

bool read_extra_options(tflite_reader *r, fb_table table, const graph *g, graph_node *node)
{
    const attr_def *defs = node->op ? node_version(node)->attrs : NULL;
    const fb_vector bytes = fb_list(table, OPERATOR_CUSTOM_OPTIONS, 1);
    const fb_vector intermediates = fb_list(table, OPERATOR_INTERMEDIATES, 4);
    const bool has_options = defs && bytes.count > 0;
    const bool has_intermediates =
        intermediates.count > 0 && attr_find(defs, "intermediate_scales");
    const bool has_shape = defs && computes_shape(g, node);
    if (!has_options && !has_intermediates && !has_shape)
        return true;
    size_t room = node->attr_count;
    for (const attr_def *def = defs; def && def->name; def++)
        room++;
    attr_value *attrs = ctx_alloc(r->ctx, room, sizeof *attrs);
    if (!attrs)
        return false;
    node->attrs = memcpy(attrs, node->attrs, node->attr_count * sizeof *attrs);
    if (has_shape) {
        attrs[node->attr_count++] = (attr_value){COMPUTED_SHAPE, VALUE_BOOL, .integer = true};
        return true;
    }
    if (has_options && strcmp(node->op_name, "tflite.Convolution2DTransposeBias") == 0)
        return read_mediapipe_options(r, bytes, node);
    return has_options ? read_custom_options(r, bytes, node)
                       : read_intermediates(r, intermediates, g, node);
}
