#include "ops/graph/write/onnx_messages.h"

#include "ops/core/packed_bits.h"
#include "ops/graph/onnx_tensor.h"

Onnx__Tensor *onnx_tensor_of(op_ctx *ctx, const tensor *t)
{
    Onnx__Tensor message = ONNX__TENSOR__INIT;
    message.name = (char *)t->name;
    message.n_sizes = (size_t)t->shape.rank;
    message.sizes = (int64_t *)t->shape.dims;
    message.has_datatype = true;
    message.datatype = dtype_table[t->dtype].onnx_number;
    if (t->dtype == DT_BYTES)
        return onnx_set_strings(ctx, t, &message) ? ctx_copy(ctx, &message, sizeof message) : NULL;
    message.has_raw = true;
    message.raw = (ProtobufCBinaryData){packed_size(t), (uint8_t *)tensor_pack(ctx, t)};
    return message.raw.data ? ctx_copy(ctx, &message, sizeof message) : NULL;
}

static Onnx__Shape *shape_message(op_ctx *ctx, const shape *s)
{
    Onnx__Shape message = ONNX__SHAPE__INIT;
    message.n_axes = (size_t)s->rank;
    message.axes = ctx_alloc(ctx, message.n_axes, sizeof(Onnx__Axis *));
    for (size_t i = 0; message.axes && i < message.n_axes; i++) {
        Onnx__Axis axis = ONNX__AXIS__INIT;
        axis.has_size = s->dims[i] != SIZE_UNKNOWN;
        axis.size = s->dims[i];
        message.axes[i] = ctx_copy(ctx, &axis, sizeof axis);
    }
    return ctx_copy(ctx, &message, sizeof message);
}

/* `s` may be NULL. */
static Onnx__TensorType *tensor_type(op_ctx *ctx, dtype type, const shape *s)
{
    Onnx__TensorType message = ONNX__TENSOR_TYPE__INIT;
    message.has_datatype = true;
    message.datatype = dtype_table[type].onnx_number;
    message.shape = s && s->rank != RANK_UNKNOWN ? shape_message(ctx, s) : NULL;
    return ctx_copy(ctx, &message, sizeof message);
}

static Onnx__SequenceType *sequence_type(op_ctx *ctx, dtype held)
{
    Onnx__SequenceType__Item item = ONNX__SEQUENCE_TYPE__ITEM__INIT;
    Onnx__SequenceType message = ONNX__SEQUENCE_TYPE__INIT;
    item.tensor = tensor_type(ctx, held, NULL);
    message.item = ctx_copy(ctx, &item, sizeof item);
    return ctx_copy(ctx, &message, sizeof message);
}

static Onnx__OptionalType *optional_type(op_ctx *ctx, held_type held)
{
    Onnx__OptionalType__Held inner = ONNX__OPTIONAL_TYPE__HELD__INIT;
    Onnx__OptionalType message = ONNX__OPTIONAL_TYPE__INIT;
    if (held.is_sequence)
        inner.sequence = sequence_type(ctx, held.dtype);
    else
        inner.tensor = tensor_type(ctx, held.dtype, NULL);
    message.held = ctx_copy(ctx, &inner, sizeof inner);
    return ctx_copy(ctx, &message, sizeof message);
}

Onnx__Type *onnx_type_of(op_ctx *ctx, const tensor *t)
{
    Onnx__Type message = ONNX__TYPE__INIT;
    if (t->dtype == DT_SEQUENCE)
        message.sequence = sequence_type(ctx, t->held.dtype);
    else if (t->dtype == DT_OPTIONAL)
        message.optional = optional_type(ctx, t->held);
    else
        message.tensor = tensor_type(ctx, t->dtype, &t->shape);
    return ctx_check_memory(ctx) ? ctx_copy(ctx, &message, sizeof message) : NULL;
}

Onnx__Value *onnx_value_of(op_ctx *ctx, const tensor *t)
{
    Onnx__Value message = ONNX__VALUE__INIT;
    message.name = (char *)t->name;
    message.type = tensor_is_present(t) ? onnx_type_of(ctx, t) : NULL;
    return ctx_check_memory(ctx) ? ctx_copy(ctx, &message, sizeof message) : NULL;
}

void *onnx_pack(op_ctx *ctx, const ProtobufCMessage *message, size_t *size)
{
    if (!ctx_check_memory(ctx))
        return NULL;
    *size = protobuf_c_message_get_packed_size(message);
    if (*size > INT32_MAX) {
        error_set(ctx, ERR_UNSUPPORTED, "/model", NULL,
                  "the file would pass the 2 GiB that a protocol buffer can hold");
        return NULL;
    }
    uint8_t *bytes = ctx_alloc(ctx, *size, 1);
    if (bytes)
        protobuf_c_message_pack(message, bytes);
    return bytes;
}
