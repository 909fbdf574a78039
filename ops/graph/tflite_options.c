#include "ops/graph/tflite_schema.h"

enum { MAX_FIELDS = 7 };

/* The members of the schema's union BuiltinOptions that opserve's operators use. */
enum {
    CONV_2D = 1,
    DEPTHWISE_CONV_2D = 2,
    POOL_2D = 5,
    FULLY_CONNECTED = 8,
    SOFTMAX = 9,
    CONCATENATION = 10,
    ADD = 11,
    RESIZE_BILINEAR = 15,
    RESHAPE = 17,
    MUL = 21,
    REDUCER = 27,
    SUB = 28,
    DIV = 29,
    STRIDED_SLICE = 32,
    ARG_MAX = 40,
    TRANSPOSE_CONV = 49,
    RESIZE_NEAREST_NEIGHBOR = 74,
    LEAKY_RELU = 75,
    BATCH_MATMUL = 101,
    GELU = 116,
};

typedef struct {
    const char *name; /* NULL for a field that is no longer used */
    dtype stored;     /* DT_NONE for a list of INT32 */
    int fallback;
    bool is_hint; /* an operator without the attribute behaves the same whatever it holds */
} option_field;

/* clang-format off */
#define PADDING {"padding", DT_I8}
#define STRIDES {"stride_w", DT_I32}, {"stride_h", DT_I32}
#define DILATIONS {"dilation_w_factor", DT_I32, 1}, {"dilation_h_factor", DT_I32, 1}
#define ACTIVATION {"fused_activation_function", DT_I8}
#define BIAS_TYPE {"quantized_bias_type", DT_I8, .is_hint = true}
#define ASYMMETRIC {"asymmetric_quantize_inputs", DT_BOOL, .is_hint = true}
#define POWERS_OF_TWO {"pot_scale_int16", DT_BOOL, 1, .is_hint = true}
#define RESIZING {"align_corners", DT_BOOL}, {"half_pixel_centers", DT_BOOL}
/* clang-format on */

/* Each table's fields in the schema's order. */
static const struct {
    int tag;
    option_field fields[MAX_FIELDS];
} tables[] = {
    {CONV_2D, {PADDING, STRIDES, ACTIVATION, DILATIONS, BIAS_TYPE}},
    {DEPTHWISE_CONV_2D, {PADDING, STRIDES, {"depth_multiplier", DT_I32}, ACTIVATION, DILATIONS}},
    {POOL_2D, {PADDING, STRIDES, {"filter_width", DT_I32}, {"filter_height", DT_I32}, ACTIVATION}},
    {FULLY_CONNECTED,
     {ACTIVATION, {"weights_format", DT_I8}, {"keep_num_dims", DT_BOOL}, ASYMMETRIC, BIAS_TYPE}},
    {SOFTMAX, {{"beta", DT_F32}}},
    {CONCATENATION, {{"axis", DT_I32}, ACTIVATION}},
    {ADD, {ACTIVATION, POWERS_OF_TWO}},
    {RESIZE_BILINEAR, {{0}, {0}, RESIZING}},
    {RESHAPE, {{"new_shape", DT_NONE}}},
    {MUL, {ACTIVATION}},
    {REDUCER, {{"keep_dims", DT_BOOL}}},
    {SUB, {ACTIVATION, POWERS_OF_TWO}},
    {DIV, {ACTIVATION}},
    {STRIDED_SLICE,
     {{"begin_mask", DT_I32},
      {"end_mask", DT_I32},
      {"ellipsis_mask", DT_I32},
      {"new_axis_mask", DT_I32},
      {"shrink_axis_mask", DT_I32},
      {"offset", DT_BOOL}}},
    {ARG_MAX, {{"output_type", DT_I8}}},
    {TRANSPOSE_CONV, {PADDING, STRIDES, ACTIVATION, BIAS_TYPE}},
    {RESIZE_NEAREST_NEIGHBOR, {RESIZING}},
    {LEAKY_RELU, {{"alpha", DT_F32}}},
    {BATCH_MATMUL, {{"adj_x", DT_BOOL}, {"adj_y", DT_BOOL}, ASYMMETRIC}},
    {GELU, {{"approximate", DT_BOOL}}},
};

static bool read_list(op_ctx *ctx, fb_vector list, attr_value *value)
{
    int64_t *items = ctx_alloc(ctx, list.count, sizeof *items);
    for (size_t i = 0; items && i < list.count; i++)
        items[i] = fb_integer_at(list, i, DT_I32);
    *value = (attr_value){value->name, VALUE_INTS, .ints = {list.count, items}};
    return items != NULL;
}

static bool add_attribute(op_ctx *ctx, const option_field *field, fb_table options, int position,
                          graph_node *node)
{
    attr_value *value = &node->attrs[node->attr_count];
    bool is_known = attr_find(node->op->versions->attrs, field->name) != NULL;
    value->name = field->name;
    if (field->stored == DT_NONE) {
        node->attr_count += fb_has(options, position);
        return read_list(ctx, fb_list(options, position, 4), value);
    }
    if (field->stored == DT_F32) {
        *value = (attr_value){field->name, VALUE_REAL, .real = fb_float(options, position)};
        node->attr_count++;
        return true;
    }
    int64_t integer = fb_integer(options, position, field->stored, field->fallback);
    *value = field->stored == DT_BOOL
                 ? (attr_value){field->name, VALUE_BOOL, .integer = integer != 0}
                 : (attr_value){field->name, VALUE_INT, .integer = integer};
    /* An option that matters and that the operator lacks is passed on, to be refused. */
    node->attr_count += is_known || (!field->is_hint && integer != field->fallback);
    return true;
}

bool read_tflite_options(op_ctx *ctx, int64_t tag, fb_table options, graph_node *node)
{
    node->attrs = ctx_alloc(ctx, MAX_FIELDS, sizeof(attr_value));
    if (!node->attrs)
        return false;
    for (size_t i = 0; node->op && options.at > 0 && i < COUNT_OF(tables); i++)
        for (int k = 0; tables[i].tag == tag && k < MAX_FIELDS; k++)
            if (tables[i].fields[k].name &&
                !add_attribute(ctx, &tables[i].fields[k], options, k, node))
                return false;
    /* A table that is left out is all zeros to TensorFlow Lite, whatever the schema's defaults. */
    if (node->op && options.at == 0 && attr_find(node->op->versions->attrs, "pot_scale_int16"))
        node->attrs[node->attr_count++] = (attr_value){"pot_scale_int16", VALUE_BOOL, .integer = 0};
    return true;
}
