#include "api/codecs/pb.h"

#include "api/codecs/span.h"
#include "ops/core/container.h"
#include "ops/graph/onnx_tensor.h"
#include "ops/graph/write/onnx_messages.h"

/* What a SequenceProto or an OptionalProto says that it holds. */
enum { HOLDS_TENSORS = 1, HOLDS_SEQUENCE = 3 };

/* A TensorProto's field 3 is a segment, which nothing writes. The other two keep tensors there. */
enum { ITEMS_FIELD = 3 };

bool pb_may_be_tensor(byte_span file)
{
    /* The keys of field 1, a size, and for a scalar of field 2, the datatype. */
    return span_starts_with(file, "\x08") || span_starts_with(file, "\x10");
}

static bool refuse_file(op_ctx *ctx, const tensor *t, const char *message_name)
{
    return ctx_check_memory(ctx) &&
           fail_data(ctx, t,
                     "it is no whole ONNX %s; it may be truncated, or a model. Save a tensor with "
                     "onnx.save_tensor or np.save",
                     message_name);
}

static bool take_tensor(op_ctx *ctx, const Onnx__Tensor *message, tensor *t)
{
    graph_tensor read = {.tensor.name = ""};
    if (message->n_external > 0)
        return fail_data(ctx, t, "its values lie in another file; save it with its values");
    if (!read_onnx_constant(ctx, message, NULL, &read))
        return !ctx_is_exhausted(ctx) &&
               fail_data(ctx, t, "its values do not fill %s of shape %s; it may be truncated",
                         dtype_name(read.tensor.dtype), shape_phrase(&read.tensor.shape).text);
    if (read.lack)
        return fail(ctx, ERR_UNSUPPORTED, t->path, "it has %s, which opserve lacks", read.lack);
    t->dtype = read.tensor.dtype;
    t->shape = read.tensor.shape;
    t->data = read.tensor.data;
    return true;
}

static bool has_unknown_field(const ProtobufCMessage *message, uint32_t number)
{
    for (size_t i = 0; i < message->n_unknown_fields; i++)
        if (message->unknown_fields[i].tag == number)
            return true;
    return false;
}

/* An optional sequence can also parse as an INT8 tensor, whose sizes are the letters of its name.
 */
static bool is_optional_sequence(op_ctx *ctx, byte_span file)
{
    if (pb_may_be_tensor(file))
        return false;
    const Onnx__Container *m =
        onnx_unpack(ctx, &onnx__container__descriptor, file.bytes, file.size);
    return m && m->base.n_unknown_fields == 0 && m->kind == HOLDS_SEQUENCE && m->sequence &&
           m->sequence->kind == HOLDS_TENSORS;
}

bool pb_read_tensor(op_ctx *ctx, byte_span file, tensor *t)
{
    const Onnx__Tensor *message =
        onnx_unpack(ctx, &onnx__tensor__descriptor, file.bytes, file.size);
    if (!message || message->datatype == 0 || has_unknown_field(&message->base, ITEMS_FIELD) ||
        is_optional_sequence(ctx, file))
        return refuse_file(ctx, t, "TensorProto");
    return take_tensor(ctx, message, t);
}

bool pb_has_items(op_ctx *ctx, byte_span file)
{
    const Onnx__Container *message =
        onnx_unpack(ctx, &onnx__container__descriptor, file.bytes, file.size);
    return message && message->kind == HOLDS_TENSORS && message->n_tensors > 0;
}

static bool take_items(op_ctx *ctx, Onnx__Tensor *const *messages, size_t count, bool is_empty,
                       tensor *t)
{
    tensor *items = ctx_zeroed(ctx, count, sizeof *items);
    for (size_t i = 0; items && i < count; i++) {
        items[i].path = t->path;
        if (!take_tensor(ctx, messages[i], &items[i]))
            return false;
        if (items[i].dtype != items[0].dtype)
            return fail_datatype(ctx, t, "it holds both %s and %s; give all items one datatype",
                                 dtype_name(items[0].dtype), dtype_name(items[i].dtype));
        t->held.dtype = items[i].dtype;
    }
    return items && container_make(ctx, t, items, count, is_empty);
}

bool pb_read_container(op_ctx *ctx, byte_span file, tensor *t)
{
    const Onnx__Container *m =
        onnx_unpack(ctx, &onnx__container__descriptor, file.bytes, file.size);
    const bool is_optional = t->dtype == DT_OPTIONAL;
    const char *name =
        is_optional ? "OptionalProto of a tensor or a sequence" : "SequenceProto of tensors";
    if (!m || m->base.n_unknown_fields > 0)
        return refuse_file(ctx, t, name);
    if (is_optional && m->kind == HOLDS_SEQUENCE) {
        const Onnx__Container__Sequence *inner = m->sequence;
        t->held.is_sequence = true;
        if (inner && inner->kind > HOLDS_TENSORS)
            return refuse_file(ctx, t, name);
        return take_items(ctx, inner ? inner->tensors : NULL, inner ? inner->n_tensors : 0, !inner,
                          t);
    }
    if (m->kind > HOLDS_TENSORS || m->sequence || (is_optional && m->n_tensors > 1))
        return refuse_file(ctx, t, name);
    if (m->n_tensors > 0)
        t->held.is_sequence = false;
    return take_items(ctx, m->tensors, m->n_tensors, is_optional && m->n_tensors == 0, t);
}

static bool write_message(byte_chain *out, const ProtobufCMessage *message)
{
    uint8_t *bytes = ctx_alloc(out->ctx, protobuf_c_message_get_packed_size(message), 1);
    if (bytes)
        chain_attach(out, bytes, protobuf_c_message_pack(message, bytes));
    return ctx_check_memory(out->ctx);
}

static bool write_container(byte_chain *out, const tensor *t)
{
    const size_t count = container_count(t);
    const tensor *items = container_items(out->ctx, t);
    Onnx__Tensor **messages = items ? ctx_alloc(out->ctx, count, sizeof(Onnx__Tensor *)) : NULL;
    if (!messages)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!(messages[i] = onnx_tensor_of(out->ctx, &items[i])))
            return false;

    Onnx__Container outer = ONNX__CONTAINER__INIT;
    Onnx__Container__Sequence inner = ONNX__CONTAINER__SEQUENCE__INIT;
    outer.name = (char *)t->name;
    outer.has_kind = inner.has_kind = true;
    outer.kind = t->held.is_sequence ? HOLDS_SEQUENCE : HOLDS_TENSORS;
    if (t->held.is_sequence) {
        inner.kind = HOLDS_TENSORS;
        inner.n_tensors = count;
        inner.tensors = messages;
        outer.sequence = container_is_empty(t) ? NULL : &inner;
    } else {
        outer.n_tensors = count;
        outer.tensors = messages;
    }
    return write_message(out, &outer.base);
}

bool pb_write(byte_chain *out, const tensor *t)
{
    if (tensor_is_container(t))
        return write_container(out, t);
    const Onnx__Tensor *message = onnx_tensor_of(out->ctx, t);
    return message && write_message(out, &message->base);
}
