#include "ops/graph/onnx_tensor.h"

#include <stdlib.h>
#include <string.h>

#include "ops/core/byte_string.h"
#include "ops/core/container.h"
#include "ops/core/packed_bits.h"
#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/graph/readers.h"

enum { STORED_EXTERNALLY = 1 };

static void *allocate(void *memory, size_t size)
{
    return arena_alloc(memory, size);
}

static void leave_to_the_arena(void *memory, void *block)
{
}

void *onnx_unpack(op_ctx *ctx, const ProtobufCMessageDescriptor *kind, const void *bytes,
                  size_t size)
{
    ProtobufCAllocator allocator = {allocate, leave_to_the_arena, ctx->arena};
    return size > 0 ? protobuf_c_message_unpack(kind, &allocator, size, bytes) : NULL;
}

static bool set_type(op_ctx *ctx, int32_t number, size_t rank, graph_tensor *t)
{
    t->tensor.dtype = onnx_dtype(number);
    t->tensor.shape.rank = rank <= MAX_RANK ? (int)rank : RANK_UNKNOWN;
    if (rank > MAX_RANK)
        t->lack = "a rank above 8";
    if (t->tensor.dtype != DT_NONE)
        return true;
    const char *const *name = onnx_datatype_names;
    for (int32_t i = 0; *name && i != number; i++)
        name++;
    t->lack = *name ? ctx_printf(ctx, "the datatype %s", *name) : "a newer datatype";
    return t->lack != NULL;
}

static bool read_container_type(op_ctx *ctx, const Onnx__Type *type, graph_tensor *t)
{
    const Onnx__OptionalType__Held *held = type->optional ? type->optional->held : NULL;
    const Onnx__SequenceType *sequence = held ? held->sequence : type->sequence;
    const Onnx__TensorType *item = held ? held->tensor : NULL;
    if (sequence)
        item = sequence->item ? sequence->item->tensor : NULL;
    if (!item) {
        t->lack = "a sequence or optional of other than tensors";
        return true;
    }
    if (!set_type(ctx, item->datatype, 1, t))
        return false;
    if (t->lack)
        return true;
    t->tensor.held = (held_type){t->tensor.dtype, held && sequence};
    t->tensor.dtype = held ? DT_OPTIONAL : DT_SEQUENCE;
    t->tensor.shape.dims[0] = SIZE_UNKNOWN;
    return true;
}

const tensor *onnx_empty_value(op_ctx *ctx, const Onnx__Type *type)
{
    graph_tensor read = {0};
    tensor *t = &read.tensor;
    if (!read_onnx_type(ctx, type, &read) || !tensor_is_present(t) || t->dtype == DT_OPTIONAL)
        return NULL;
    t->shape = (shape){1, {0}};
    bool is_made =
        t->dtype == DT_SEQUENCE ? container_make(ctx, t, NULL, 0, false) : tensor_allocate(ctx, t);
    return is_made ? ctx_copy(ctx, t, sizeof *t) : NULL;
}

bool read_onnx_type(op_ctx *ctx, const Onnx__Type *type, graph_tensor *t)
{
    if (type && (type->sequence || type->optional))
        return read_container_type(ctx, type, t);
    if (type && !type->tensor && type->base.n_unknown_fields > 0)
        t->lack = "a map, sparse or opaque type";
    if (!type || !type->tensor || type->tensor->datatype == 0)
        return true;
    const Onnx__Shape *declared = type->tensor->shape;
    shape *s = &t->tensor.shape;
    if (!set_type(ctx, type->tensor->datatype, declared ? declared->n_axes : 0, t))
        return false;
    s->rank = declared ? s->rank : RANK_UNKNOWN;
    for (int axis = 0; declared && axis < s->rank; axis++) {
        const Onnx__Axis *a = declared->axes[axis];
        s->dims[axis] = a->has_size && a->size >= 0 ? a->size : SIZE_UNKNOWN;
    }
    return true;
}

static bool set_packed(op_ctx *ctx, tensor *t, const void *bytes, size_t size)
{
    if (!dtype_is_packable(t->dtype))
        return set_constant(ctx, t, bytes, size);
    if (size != packed_size(t))
        return fail_model(ctx, "the weights %s have %zu bytes, but %s of shape %s takes %zu",
                          quoted(t->name).text, size, dtype_name(t->dtype),
                          shape_phrase(&t->shape).text, packed_size(t));
    return tensor_unpack(ctx, bytes, t);
}

static bool read_external(op_ctx *ctx, const Onnx__Tensor *message, const external_data *external,
                          tensor *t)
{
    const char *location = "";
    uint64_t offset = 0, size = packed_size(t);
    for (size_t i = 0; i < message->n_external; i++) {
        const char *key = message->external[i]->key, *value = message->external[i]->value;
        if (key && value && strcmp(key, "location") == 0)
            location = value;
        else if (key && value && strcmp(key, "offset") == 0)
            offset = strtoull(value, NULL, 10);
        else if (key && value && strcmp(key, "length") == 0)
            size = strtoull(value, NULL, 10);
    }
    if (!external)
        return fail_model(ctx,
                          "the weights %s lie in the file %s, and an upload cannot refer to files; "
                          "save the model as one file, or load it from its folder",
                          quoted(t->name).text, quoted(location).text);
    if (size != packed_size(t))
        return set_packed(ctx, t, NULL, size);
    const void *bytes = external->read(external, ctx, location, offset, size);
    return bytes && set_packed(ctx, t, bytes, size);
}

/* Each wider integer holds one element, and a float as its bits. But elements of 2 or 4 bits are
 * packed into bytes first, and each integer holds one of those. */
static bool read_widened(op_ctx *ctx, dtype stored, const void *values, size_t count, tensor *t)
{
    const bool is_packed = dtype_bits(t->dtype) <= 4;
    const dtype unit = is_packed ? DT_U8 : t->dtype;
    void *units = ctx_alloc(ctx, count, dtype_size(unit));
    for (size_t i = 0; units && i < count; i++)
        element_set_bits(unit, units, i, element_bits(stored, values, i));
    return units &&
           (is_packed ? set_packed : set_constant)(ctx, t, units, count * dtype_size(unit));
}

static bool read_values(op_ctx *ctx, const Onnx__Tensor *m, tensor *t)
{
    if (m->has_raw)
        return set_packed(ctx, t, m->raw.data, m->raw.len);
    if (dtype_in(t->dtype, ON_F32 | ON_C64))
        return set_constant(ctx, t, m->floats, m->n_floats * sizeof(float));
    if (t->dtype == DT_F64)
        return set_constant(ctx, t, m->doubles, m->n_doubles * sizeof(double));
    if (t->dtype == DT_I64)
        return set_constant(ctx, t, m->int64s, m->n_int64s * sizeof(int64_t));
    return dtype_in(t->dtype, ON_U32 | ON_U64)
               ? read_widened(ctx, DT_U64, m->uint64s, m->n_uint64s, t)
               : read_widened(ctx, DT_I32, m->int32s, m->n_int32s, t);
}

/* Strings are never raw, nor in another file. */
static bool read_strings(op_ctx *ctx, const Onnx__Tensor *m, tensor *t)
{
    if (m->n_strings != tensor_count(t))
        return fail_model(ctx, "the weights %s have %zu strings, but shape %s takes %zu",
                          quoted(t->name).text, m->n_strings, shape_phrase(&t->shape).text,
                          tensor_count(t));
    if (!tensor_allocate(ctx, t))
        return false;
    for (size_t i = 0; i < m->n_strings; i++) {
        const byte_span text = {(const char *)m->strings[i].data, m->strings[i].len};
        if (!element_set_string(ctx, t->data, i, text))
            return false;
    }
    return true;
}

bool read_onnx_constant(op_ctx *ctx, const Onnx__Tensor *message, const external_data *external,
                        graph_tensor *t)
{
    if (!set_type(ctx, message->datatype, message->n_sizes, t))
        return false;
    for (int axis = 0; axis < t->tensor.shape.rank; axis++)
        if ((t->tensor.shape.dims[axis] = message->sizes[axis]) < 0)
            return fail_model(ctx, "the weights %s have a negative size",
                              quoted(t->tensor.name).text);
    t->tensor.is_weight = true;
    if (!t->lack && t->tensor.dtype == DT_BYTES)
        return read_strings(ctx, message, &t->tensor);
    return t->lack || (message->location == STORED_EXTERNALLY
                           ? read_external(ctx, message, external, &t->tensor)
                           : read_values(ctx, message, &t->tensor));
}

bool onnx_set_strings(op_ctx *ctx, const tensor *t, Onnx__Tensor *message)
{
    message->n_strings = tensor_count(t);
    message->strings = ctx_alloc(ctx, message->n_strings, sizeof *message->strings);
    for (size_t i = 0; message->strings && i < message->n_strings; i++) {
        const byte_span text = tensor_string(t, i);
        message->strings[i] = (ProtobufCBinaryData){text.size, (uint8_t *)text.bytes};
    }
    return message->strings != NULL;
}
