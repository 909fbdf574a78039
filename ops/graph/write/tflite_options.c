#include "ops/graph/write/tflite_options.h"
#include "ops/dialects/tflite/shared/computed_shape.h"

#include <stdlib.h>
#include <string.h>

#include "ops/core/half.h"
#include "ops/graph/tflite/fields.h"
#include "ops/graph/tflite/values.h"
#include "ops/graph/write/formats.h"

static const builtin_operator *find_by_name(const builtin_operator *builtins, const char *name)
{
    while (builtins->name && name_distance(builtins->name, name) > 0)
        builtins++;
    return builtins->name ? builtins : NULL;
}

const builtin_operator *builtin_of(const op_entry *op)
{
    const char *name = strcmp(op->name, "tflite.BASIC_LSTM") == 0 ? "LSTM" : op->versions->name;
    const builtin_operator *own =
        strcmp(op->dialect, "circle") == 0 ? find_by_name(circle_builtins, name) : NULL;
    return own ? own : find_by_name(tflite_builtins, name);
}

/* An enum gives its number, and a float its bits as FP32. */
static int64_t scalar_of(const attr_def *def, const op_node *node)
{
    const attr_value value = attr_load(def, node->attrs);
    if (def->type == ATTR_ENUM)
        return *(const int *)((const char *)node->attrs + def->offset);
    return value.kind == VALUE_REAL ? f32_bits((float)value.real) : value.integer;
}

static bool has_value(const attr_def *def, const op_node *node)
{
    return def && (def->fallback || node_has_attr(node, def->name));
}

/* The kernels work it out from the shapes, but the XNNPACK delegate declines a node that states 0.
 */
static int64_t implied_depth_multiplier(const op_node *node)
{
    const int64_t channels = size_from_end(&node->in[0].shape, 0);
    return channels > 0 ? size_from_end(&node->in[1].shape, 0) / channels : 1;
}

static bool write_option(op_ctx *ctx, const builtin_option *option, const op_node *node,
                         flat_object *options)
{
    const attr_def *def = attr_find(node->def->attrs, option->name);
    const size_t slot = (size_t)option->slot;
    if (strcmp(option->name, "depth_multiplier") == 0 && !node_has_attr(node, option->name)) {
        flat_set(options, slot, option->stored, implied_depth_multiplier(node));
        return true;
    }
    if (!has_value(def, node))
        return true;
    const attr_value value = attr_load(def, node->attrs);
    if (value.kind == VALUE_INTS)
        flat_link(options, slot,
                  flat_integers(ctx, value.ints.values, value.ints.count, option->stored));
    else if (value.kind == VALUE_REALS)
        flat_link(options, slot,
                  flat_reals(ctx, value.reals.values, value.reals.count, option->stored));
    else if (option->form == OPTION_TEXT)
        flat_link(options, slot, flat_text(ctx, value.text));
    else
        flat_set(options, slot, option->stored, scalar_of(def, node));
    const bool is_too_wide =
        value.kind == VALUE_INT && value.integer != 0 &&
        (value.integer < dtype_min(option->stored) ||
         (value.integer > 0 && (uint64_t)value.integer > dtype_max(option->stored)));
    return !is_too_wide || fail_attribute(ctx, option->name, "a model file keeps %s as %s",
                                          option->name, dtype_name(option->stored));
}

/* The quantization of intermediates goes into tensors, and a computed shape is an input. */
static bool has_place(const builtin_operator *builtin, const char *name)
{
    for (const builtin_option *option = builtin->options; option && option->name; option++)
        if (strcmp(option->name, name) == 0)
            return true;
    return strncmp(name, "intermediate_", strlen("intermediate_")) == 0 ||
           strcmp(name, COMPUTED_SHAPE) == 0;
}

static bool write_builtin_options(op_ctx *ctx, const builtin_operator *builtin, const op_node *node,
                                  flat_object *table)
{
    for (const attr_def *def = node->def->attrs; def && def->name; def++)
        if (node_has_attr(node, def->name) && !has_place(builtin, def->name))
            return fail_to_state(ctx, "a model file has no place for %s; leave it out", def->name);
    if (builtin->union_number == 0)
        return true;
    size_t slots = 0;
    for (const builtin_option *option = builtin->options; option && option->name; option++)
        slots = (size_t)option->slot + 1; /* they rise */
    flat_object *options = flat_table(ctx, slots);
    for (const builtin_option *option = builtin->options; option && option->name; option++)
        if (!write_option(ctx, option, node, options))
            return false;
    const size_t tag_slot =
        builtin->union_number == 2 ? OPERATOR_OPTIONS_2_TYPE : OPERATOR_OPTIONS_TYPE;
    flat_set(table, tag_slot, DT_U8, builtin->tag);
    flat_link(table, tag_slot + 1, options);
    return true;
}

/* A FlexBuffer whose values and offsets all take four bytes. A type's byte has the type above two
 * bits that tell that width. */
enum { FLEX_WIDTH = 4, FLEX_WIDTH_CODE = 2, FLEX_WIDTH_BITS = 2 };
enum { FLEX_INT = 1, FLEX_FLOAT = 3, FLEX_MAP = 9, FLEX_BOOL = 26 };

typedef struct {
    const char *key;
    int type;
    uint32_t bits;
    size_t key_at;
} flex_entry;

typedef struct {
    uint8_t *bytes;
    size_t size;
} flex_writer;

static void flex_add(flex_writer *w, size_t value, size_t width)
{
    memcpy(w->bytes + w->size, &value, width);
    w->size += width;
}

static void flex_add_type(flex_writer *w, int type)
{
    flex_add(w, (size_t)(type << FLEX_WIDTH_BITS | FLEX_WIDTH_CODE), 1);
}

static void flex_align(flex_writer *w)
{
    while (w->size % FLEX_WIDTH != 0)
        flex_add(w, 0, 1);
}

static int by_key(const void *a, const void *b)
{
    return strcmp(((const flex_entry *)a)->key, ((const flex_entry *)b)->key);
}

/* The keys, their list, the map, and last the root. Offsets lead backwards. */
static flat_object *flex_map(op_ctx *ctx, flex_entry *entries, size_t count)
{
    enum { FIXED_WORDS = 8, WORDS_FOR_ENTRY = 3 };
    size_t room = (FIXED_WORDS + WORDS_FOR_ENTRY * count) * FLEX_WIDTH;
    for (size_t i = 0; i < count; i++)
        room += strlen(entries[i].key) + 1;
    flex_writer w = {ctx_alloc(ctx, room, 1)};
    if (!w.bytes)
        return NULL;
    qsort(entries, count, sizeof *entries, by_key);
    for (flex_entry *e = entries; e < entries + count; e++) {
        e->key_at = w.size;
        w.size += strlen(e->key) + 1;
        memcpy(w.bytes + e->key_at, e->key, w.size - e->key_at);
    }
    flex_align(&w);
    flex_add(&w, count, FLEX_WIDTH);
    const size_t keys = w.size;
    for (size_t i = 0; i < count; i++)
        flex_add(&w, w.size - entries[i].key_at, FLEX_WIDTH);
    flex_add(&w, w.size - keys, FLEX_WIDTH);
    flex_add(&w, FLEX_WIDTH, FLEX_WIDTH);
    flex_add(&w, count, FLEX_WIDTH);
    const size_t map = w.size;
    for (size_t i = 0; i < count; i++)
        flex_add(&w, entries[i].bits, FLEX_WIDTH);
    for (size_t i = 0; i < count; i++)
        flex_add_type(&w, entries[i].type);
    flex_align(&w);
    flex_add(&w, w.size - map, FLEX_WIDTH);
    flex_add_type(&w, FLEX_MAP);
    flex_add(&w, FLEX_WIDTH, 1);
    return flat_scalars(ctx, w.bytes, w.size, 1);
}

/* Micro finds an option by its place among the sorted keys, so each is written, and with them the
 * key "T" of the kernels that serve several datatypes. */
static bool write_custom_options(op_ctx *ctx, const op_node *node, flat_object *table)
{
    static const char *const typed[] = {"SignalRfft", "SignalIrfft", "SignalOverlapAdd"};
    size_t count = 0;
    for (const attr_def *def = node->def->attrs; def && def->name; def++)
        count++;
    flex_entry *entries = ctx_alloc(ctx, count + 1, sizeof *entries);
    if (!entries)
        return false;
    count = 0;
    for (const attr_def *def = node->def->attrs; def && def->name; def++) {
        if (!has_value(def, node))
            continue;
        const attr_value value = attr_load(def, node->attrs);
        const int type = value.kind == VALUE_REAL   ? FLEX_FLOAT
                         : value.kind == VALUE_BOOL ? FLEX_BOOL
                                                    : FLEX_INT;
        if (type == FLEX_INT && def->type != ATTR_INT && def->type != ATTR_ENUM)
            return fail_to_state(
                ctx, "opserve writes only numbers as custom options, and %s is none", def->name);
        entries[count++] = (flex_entry){def->name, type, (uint32_t)scalar_of(def, node)};
    }
    for (size_t i = 0; i < COUNT_OF(typed); i++)
        if (strcmp(node->def->name, typed[i]) == 0)
            entries[count++] =
                (flex_entry){"T", FLEX_INT, (uint32_t)tflite_type_number(node->in->dtype, false)};
    flat_link(table, OPERATOR_CUSTOM_OPTIONS, flex_map(ctx, entries, count));
    return true;
}

/* MediaPipe stores a C struct: the padding, in which SAME is 1, and the strides. */
static void write_mediapipe_options(op_ctx *ctx, const op_node *node, flat_object *table)
{
    const attr_def *defs = node->def->attrs;
    const int32_t fields[] = {(int32_t)scalar_of(attr_find(defs, "padding"), node) + 1,
                              (int32_t)scalar_of(attr_find(defs, "stride_w"), node),
                              (int32_t)scalar_of(attr_find(defs, "stride_h"), node)};
    flat_link(table, OPERATOR_CUSTOM_OPTIONS,
              flat_scalars(ctx, ctx_copy(ctx, fields, sizeof fields), sizeof fields, 1));
}

bool write_tflite_options(op_ctx *ctx, const op_entry *op, const op_node *node, flat_object *table)
{
    if (strcmp(op->name, "tflite.Convolution2DTransposeBias") == 0) {
        write_mediapipe_options(ctx, node, table);
        return true;
    }
    const builtin_operator *builtin = builtin_of(op);
    return builtin ? write_builtin_options(ctx, builtin, node, table)
                   : write_custom_options(ctx, node, table);
}
