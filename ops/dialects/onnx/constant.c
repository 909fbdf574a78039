#include "ops/core/span.h"
#include "ops/dialects/onnx/shared/narrow.h"
#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/layout.h"

typedef struct {
    const tensor *value, *value_strings;
    const char *value_string;
    float value_float;
    int64_t value_int;
    real_list value_floats;
    int_list value_ints;
} attrs;

/* FP32 lists are held as doubles and one string as text, so theirs have no data. */
static tensor stated_value(const op_node *node)
{
    const attrs *a = node->attrs;
    if (node_has_attr(node, "value_float"))
        return (tensor){.dtype = DT_F32, .data = (void *)&a->value_float};
    if (node_has_attr(node, "value_int"))
        return (tensor){.dtype = DT_I64, .data = (void *)&a->value_int};
    if (node_has_attr(node, "value_floats"))
        return (tensor){.dtype = DT_F32, .shape = {1, {(int64_t)a->value_floats.count}}};
    if (node_has_attr(node, "value_ints"))
        return (tensor){.dtype = DT_I64,
                        .shape = {1, {(int64_t)a->value_ints.count}},
                        .data = (void *)a->value_ints.values};
    if (node_has_attr(node, "value_string"))
        return (tensor){.dtype = DT_BYTES};
    return a->value ? *a->value : *a->value_strings;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    int given = __builtin_popcount(node->attrs_given);
    if (given != 1)
        return fail(ctx, ERR_ATTRIBUTE, "/attributes", "it has %d attributes; give one value",
                    given);
    tensor value = stated_value(node);
    node->out[0].dtype = value.dtype;
    node->out[0].shape = value.shape;
    return onnx_check_narrow(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const real_list reals = ((const attrs *)node->attrs)->value_floats;
    tensor value = stated_value(node);
    if (!value.data && !tensor_allocate(ctx, &value))
        return false;
    const char *text = ((const attrs *)node->attrs)->value_string;
    if (text && !element_set_string(ctx, value.data, 0, span_of(text)))
        return false;
    for (size_t i = 0; value.data && reals.values && i < reals.count; i++)
        element_set_real(DT_F32, value.data, i, reals.values[i]);
    strided_move move = move_whole(&value.shape);
    move.constant = value.data;
    return strided_plan(ctx, plan, &move, 1);
}

static void propose(op_draft *draft)
{
    static const char *const plain[][2] = {{"value_float", "-2.5"},
                                           {"value_int", "-7"},
                                           {"value_floats", "0.1,3"},
                                           {"value_ints", "1,-2,3"}};
    if (draft->fixed_attrs > 0)
        return;
    if (draft->def->attrs[1].name && !draft->is_example && rng_one_in(draft->rng, 3)) {
        const char *const *chosen = plain[rng_next(draft->rng) % COUNT_OF(plain)];
        draft_set_text(draft, chosen[0], chosen[1]);
        return;
    }
    tensor *value = ctx_copy(draft->ctx, &draft->out[0], sizeof *value);
    if (value) {
        draft_values(draft, value, -9, 9);
        draft_set(draft, (attr_value){"value", VALUE_TENSOR, .tensor = value});
    }
}

#define VALUE(field, type, doc_)                                                                   \
    {                                                                                              \
        ATTR(attrs, field, type), .optional = true, .doc = (doc_)                                  \
    }
#define TENSOR_VALUE VALUE(value, ATTR_TENSOR, "Any tensor.")
#define ANY_VALUE                                                                                  \
    ATTRS(attrs, TENSOR_VALUE, VALUE(value_float, ATTR_ANY_F32, "An FP32 scalar."),                \
          VALUE(value_floats, ATTR_REALS, "An FP32 list."),                                        \
          VALUE(value_int, ATTR_INT, "An INT64 scalar."),                                          \
          VALUE(value_ints, ATTR_INTS, "An INT64 list."),                                          \
          VALUE(value_string, ATTR_TEXT, "A BYTES scalar."),                                       \
          VALUE(value_strings, ATTR_TENSOR, "A BYTES list, as a tensor."))

/* Before opset 9 the schema allows only floats, but exporters wrote integers and runtimes read
 * them. */
const op_def onnx_constant[] = ONNX_VERSIONS(
    (SINCE(1, ONNX_TENSORS, .attrs = ATTRS(attrs, TENSOR_VALUE)),
     SINCE(12, ONNX_TENSORS, .attrs = ANY_VALUE), SINCE(13, ON_ALL, .attrs = ANY_VALUE),
     SINCE(19, ON_ALL | ON_NARROW, .attrs = ANY_VALUE)),
    .name = "Constant", .summary = "The tensor that its one attribute holds.",
    .notes = "opserve lacks sparse_value.", .lacked_attrs = NAMES("sparse_value"),
    .verified = ONNX_VERIFIED, .meaning = "constant", .types[TYPE_T] = {ON_COMPOUND},
    .outputs = PORTS({"output"}), .infer = infer, .prepare = prepare, .propose = propose);
