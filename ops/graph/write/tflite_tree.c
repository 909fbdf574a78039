#include "ops/graph/write/tflite_tree.h"

#include "ops/graph/flatbuffer.h"
#include "ops/graph/tflite/fields.h"
#include "ops/graph/tflite/schema.h"

enum { MOST_FIELDS = 24 };

typedef enum {
    UNKNOWN,
    SCALAR,
    SCALARS,
    TABLE,
    TABLES,
    /* Unions, whose tag is the field before. */
    OPTIONS,
    OPTIONS_2,
    QUANT_UNION,
    INDEX_UNION,
} field_form;

typedef struct {
    field_form form;
    dtype stored;
    const struct table_rule *table;
} field_rule;

typedef struct table_rule {
    field_rule fields[MOST_FIELDS];
} table_rule;

/* clang-format off */
static const table_rule no_fields;
static const table_rule bytes_rule = {{{SCALARS, DT_U8}}};
static const table_rule shorts_rule = {{{SCALARS, DT_U16}}};
static const table_rule integers_rule = {{{SCALARS, DT_I32}}};
static const table_rule blocks_rule = {{
    [BLOCKS_SCALES] = {SCALAR, DT_I32},
    [BLOCKS_ZERO_POINTS] = {SCALAR, DT_I32},
    [BLOCKS_SIZE] = {SCALAR, DT_I32},
}};
static const table_rule quant_rule = {{
    [QUANT_MIN] = {SCALARS, DT_F32},
    [QUANT_MAX] = {SCALARS, DT_F32},
    [QUANT_SCALE] = {SCALARS, DT_F32},
    [QUANT_ZERO_POINT] = {SCALARS, DT_I64},
    [QUANT_DETAILS_TYPE] = {SCALAR, DT_U8},
    [QUANT_DETAILS] = {QUANT_UNION},
    [QUANT_AXIS] = {SCALAR, DT_I32},
}};
static const table_rule level_rule = {{
    [LEVEL_FORMAT] = {SCALAR, DT_I8},
    [LEVEL_DENSE_SIZE] = {SCALAR, DT_I32},
    [LEVEL_SEGMENTS_TYPE] = {SCALAR, DT_U8},
    [LEVEL_SEGMENTS] = {INDEX_UNION},
    [LEVEL_INDEXES_TYPE] = {SCALAR, DT_U8},
    [LEVEL_INDEXES] = {INDEX_UNION},
}};
static const table_rule sparsity_rule = {{
    [SPARSITY_ORDER] = {SCALARS, DT_I32},
    [SPARSITY_BLOCK_MAP] = {SCALARS, DT_I32},
    [SPARSITY_LEVELS] = {TABLES, .table = &level_rule},
}};
static const table_rule tensor_rule = {{
    [TENSOR_SHAPE] = {SCALARS, DT_I32},
    [TENSOR_TYPE] = {SCALAR, DT_I8},
    [TENSOR_BUFFER] = {SCALAR, DT_U32},
    [TENSOR_NAME] = {SCALARS, DT_U8},
    [TENSOR_QUANTIZATION] = {TABLE, .table = &quant_rule},
    [TENSOR_IS_VARIABLE] = {SCALAR, DT_U8},
    [TENSOR_SPARSITY] = {TABLE, .table = &sparsity_rule},
    [TENSOR_SIGNATURE] = {SCALARS, DT_I32},
    [TENSOR_HAS_RANK] = {SCALAR, DT_U8},
    [TENSOR_VARIANTS] = {TABLES, .table = &no_fields},
}};
static const table_rule operator_rule = {{
    [OPERATOR_CODE] = {SCALAR, DT_U32},
    [OPERATOR_INPUTS] = {SCALARS, DT_I32},
    [OPERATOR_OUTPUTS] = {SCALARS, DT_I32},
    [OPERATOR_OPTIONS_TYPE] = {SCALAR, DT_U8},
    [OPERATOR_OPTIONS] = {OPTIONS},
    [OPERATOR_CUSTOM_OPTIONS] = {SCALARS, DT_U8},
    [OPERATOR_CUSTOM_FORMAT] = {SCALAR, DT_I8},
    [OPERATOR_MUTATING_INPUTS] = {SCALARS, DT_U8},
    [OPERATOR_INTERMEDIATES] = {SCALARS, DT_I32},
    [OPERATOR_OPTIONS_2_TYPE] = {SCALAR, DT_U8},
    [OPERATOR_OPTIONS_2] = {OPTIONS_2},
    [OPERATOR_DEBUG_INDEX] = {SCALAR, DT_I32},
}};
static const table_rule graph_rule = {{
    [GRAPH_TENSORS] = {TABLES, .table = &tensor_rule},
    [GRAPH_INPUTS] = {SCALARS, DT_I32},
    [GRAPH_OUTPUTS] = {SCALARS, DT_I32},
    [GRAPH_OPERATORS] = {TABLES, .table = &operator_rule},
    [GRAPH_NAME] = {SCALARS, DT_U8},
    [GRAPH_DEBUG_INDEX] = {SCALAR, DT_I32},
}};
static const table_rule code_rule = {{
    [CODE_OLD_BUILTIN] = {SCALAR, DT_I8},
    [CODE_CUSTOM] = {SCALARS, DT_U8},
    [CODE_VERSION] = {SCALAR, DT_I32},
    [CODE_BUILTIN] = {SCALAR, DT_I32},
}};
static const table_rule buffer_rule = {{
    [BUFFER_DATA] = {SCALARS, DT_U8},
    [BUFFER_OFFSET] = {SCALAR, DT_U64},
    [BUFFER_SIZE] = {SCALAR, DT_U64},
}};
static const table_rule metadata_rule = {{
    [METADATA_NAME] = {SCALARS, DT_U8},
    [METADATA_BUFFER] = {SCALAR, DT_U32},
}};
/* A part has no signatures left. Lists of tables that have no rule may be there, but empty. */
static const table_rule model_rule = {{
    [MODEL_VERSION] = {SCALAR, DT_U32},
    [MODEL_CODES] = {TABLES, .table = &code_rule},
    [MODEL_SUBGRAPHS] = {TABLES, .table = &graph_rule},
    [MODEL_DESCRIPTION] = {SCALARS, DT_U8},
    [MODEL_BUFFERS] = {TABLES, .table = &buffer_rule},
    [MODEL_METADATA_BUFFERS] = {SCALARS, DT_I32},
    [MODEL_METADATA] = {TABLES, .table = &metadata_rule},
    [MODEL_SIGNATURES] = {TABLES, .table = &no_fields},
    [MODEL_EXTERNAL_GROUPS] = {TABLES, .table = &no_fields},
    [MODEL_EXTERNAL_BUFFERS] = {TABLES, .table = &no_fields},
}};
/* clang-format on */

typedef struct {
    op_ctx *ctx;
    flatbuffer file;
    bool is_circle;
} tree_reader;

static void add_options(const builtin_operator *builtins, int union_number, int64_t tag,
                        table_rule *rule)
{
    while (builtins->name && (builtins->union_number != union_number || builtins->tag != tag))
        builtins++;
    for (const builtin_option *option = builtins->options; option && option->name; option++) {
        const bool is_list = option->form == OPTION_LIST || option->form == OPTION_TEXT;
        if (option->slot < MOST_FIELDS)
            rule->fields[option->slot] = (field_rule){is_list ? SCALARS : SCALAR, option->stored};
    }
}

/* It has no fields if the tag is unknown. */
static table_rule union_rule(const tree_reader *r, field_form form, int64_t tag)
{
    static const table_rule *const details[] = {&no_fields, &bytes_rule, &blocks_rule};
    static const table_rule *const indexes[] = {&no_fields, &integers_rule, &shorts_rule,
                                                &bytes_rule};
    if (form == QUANT_UNION)
        return *details[tag < (r->is_circle ? DETAILS_BLOCKWISE : (int)COUNT_OF(details)) ? tag
                                                                                          : 0];
    if (form == INDEX_UNION)
        return *indexes[tag < (int)COUNT_OF(indexes) ? tag : 0];
    table_rule rule = no_fields;
    add_options(tflite_builtins, form == OPTIONS ? 1 : 2, tag, &rule);
    if (r->is_circle)
        add_options(circle_builtins, form == OPTIONS ? 1 : 2, tag, &rule);
    return rule;
}

static flat_object *read_table(tree_reader *r, fb_table table, const table_rule *rule);

static flat_object *read_tables(tree_reader *r, fb_vector list, const table_rule *rule)
{
    flat_object *tables = flat_tables(r->ctx, list.count);
    for (size_t i = 0; tables && i < list.count; i++) {
        flat_object *item = read_table(r, fb_table_at(list, i), rule);
        if (!item)
            return NULL;
        flat_append(tables, item);
    }
    return tables;
}

static flat_object *read_child(tree_reader *r, fb_table table, int slot, const field_rule *rule)
{
    if (rule->form == SCALARS) {
        const fb_vector list = fb_list(table, slot, dtype_size(rule->stored));
        return flat_scalars(r->ctx, fb_bytes(list), list.count, dtype_size(rule->stored));
    }
    if (rule->form == TABLES)
        return read_tables(r, fb_list(table, slot, sizeof(uint32_t)), rule->table);
    const table_rule chosen =
        rule->form == TABLE ? *rule->table
                            : union_rule(r, rule->form, fb_integer(table, slot - 1, DT_U8, 0));
    return read_table(r, fb_child(table, slot), &chosen);
}

static flat_object *read_table(tree_reader *r, fb_table table, const table_rule *rule)
{
    size_t slots = MOST_FIELDS;
    while (slots > 0 && rule->fields[slots - 1].form == UNKNOWN)
        slots--;
    flat_object *copy = flat_table(r->ctx, slots);
    for (int slot = 0; copy && slot < fb_field_count(table); slot++) {
        if (!fb_has(table, slot))
            continue;
        const field_rule *field = (size_t)slot < slots ? &rule->fields[slot] : NULL;
        const bool is_foreign = r->is_circle && rule == &graph_rule && slot == CIRCLE_GRAPH_FORMAT;
        if (!field || field->form == UNKNOWN || is_foreign || r->file.is_damaged)
            return NULL;
        if (field->form == SCALAR) {
            /* Read as an integer, a float keeps its bits. */
            const dtype stored = field->stored == DT_F32 ? DT_U32 : field->stored;
            flat_set(copy, (size_t)slot, stored, fb_integer(table, slot, stored, 0));
            continue;
        }
        flat_object *child = read_child(r, table, slot, field);
        if (!child)
            return NULL;
        flat_link(copy, (size_t)slot, child);
    }
    return copy;
}

/* A buffer may lie after the FlatBuffer, at an offset that the new file would not keep. */
static bool take_outer_buffers(tree_reader *r, const flat_object *buffers)
{
    for (size_t i = 0; i < flat_count(buffers); i++) {
        flat_object *buffer = flat_child(buffers, i);
        const uint64_t offset = buffer->fields[BUFFER_OFFSET].bits;
        const uint64_t size = buffer->fields[BUFFER_SIZE].bits;
        if (offset <= 1) /* which means none */
            continue;
        if (offset > r->file.size || size > r->file.size - offset)
            return false;
        flat_link(buffer, BUFFER_DATA, flat_scalars(r->ctx, r->file.bytes + offset, size, 1));
        buffer->fields[BUFFER_OFFSET] = buffer->fields[BUFFER_SIZE] = (flat_field){0};
    }
    return true;
}

flat_object *read_tflite_tree(op_ctx *ctx, const void *bytes, size_t size, bool is_circle)
{
    tree_reader r = {ctx, {bytes, size}, is_circle};
    flat_object *root = read_table(&r, fb_root(&r.file), &model_rule);
    const bool is_whole =
        root && !r.file.is_damaged && take_outer_buffers(&r, flat_child(root, MODEL_BUFFERS));
    return is_whole ? root : NULL;
}
