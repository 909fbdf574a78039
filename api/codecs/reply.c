#include "api/codecs/reply.h"

#include <string.h>

#include "api/codecs/growth.h"
#include "api/codecs/json_container.h"
#include "api/codecs/json_writer.h"
#include "api/codecs/number.h"
#include "api/codecs/raw.h"
#include "ops/core/phrase.h"

json_t *reply_values(api_reply *reply, const tensor *t)
{
    char text[2 + sizeof *t] = {'\0', STANDS_FOR_VALUES};
    memcpy(text + 2, t, sizeof *t);
    return json_stringn_nocheck(text, sizeof text);
}

static json_t *string_stand_in(const uint64_t *element)
{
    char text[2 + sizeof *element] = {'\0', STANDS_FOR_STRING};
    memcpy(text + 2, element, sizeof *element);
    return json_stringn_nocheck(text, sizeof text);
}

json_t *json_element(dtype type, const void *data, size_t index)
{
    if (type == DT_BYTES)
        return string_stand_in((const uint64_t *)data + index);
    char text[1 + NUMBER_TEXT_SIZE] = {'\0'};
    size_t size = (size_t)(number_write(text + 1, type, data, index) - text);
    return text[1] == '"' ? json_stringn_nocheck(text + 2, size - 3)
                          : json_stringn_nocheck(text, size);
}

json_t *json_double(double value)
{
    return json_element(DT_F64, &value, 0);
}

json_t *json_shape(const shape *s)
{
    json_t *list = json_array();
    if (s->rank == RANK_UNKNOWN)
        json_array_append_new(list, json_integer(-2));
    for (int axis = 0; axis < s->rank; axis++)
        json_array_append_new(list, json_integer(s->dims[axis]));
    return list;
}

json_t *json_printable(op_ctx *ctx, const char *text)
{
    char *copy = ctx_string(ctx, text, strlen(text));
    if (copy)
        make_printable(copy);
    return json_string_nocheck(copy);
}

static json_t *quantization_json(api_reply *reply, const quantization *q)
{
    if (!q->per_channel && q->block_size == 0)
        return json_pack("{so sI}", "scale", json_double(q->scales[0]), "zero_point",
                         (json_int_t)q->zero_points[0]);
    tensor scales = {.dtype = DT_F64, .shape = {1, {(int64_t)q->count}}, .data = (void *)q->scales};
    tensor zero_points = {.dtype = DT_I64, .shape = scales.shape, .data = (void *)q->zero_points};
    return json_pack("{so so si so*}", "scale", reply_values(reply, &scales), "zero_point",
                     reply_values(reply, &zero_points), "axis", q->axis, "block_size",
                     q->block_size > 0 ? json_integer(q->block_size) : NULL);
}

static void add_trailing(api_reply *reply, byte_span bytes)
{
    byte_span *all =
        with_room_for_one(reply->ctx, reply->trailing, reply->trailing_count, sizeof bytes);
    if (!all)
        return;
    all[reply->trailing_count++] = bytes;
    reply->trailing = all;
}

json_t *reply_tensor(api_reply *reply, const tensor *t)
{
    json_t *object = json_object();
    if (t->name)
        json_object_set_new_nocheck(object, "name", json_printable(reply->ctx, t->name));
    json_object_set_new_nocheck(object, "datatype", json_string_nocheck(dtype_name(t->dtype)));
    if (tensor_is_container(t)) {
        reply_container(reply, t, object);
        return object;
    }
    json_object_set_new_nocheck(object, "shape", json_shape(&t->shape));
    if (t->bounds) {
        json_object_set_new(object, "min_shape", json_shape(&t->bounds->min));
        json_object_set_new(object, "max_shape", json_shape(&t->bounds->max));
    }
    if (tensor_is_quantized(t))
        json_object_set_new(object, "quantization", quantization_json(reply, &t->quant));
    if (t->data && reply->is_binary) {
        const byte_span bytes = raw_bytes(reply->ctx, t);
        add_trailing(reply, bytes);
        json_object_set_new(object, "parameters",
                            json_pack("{sI}", "binary_data_size", (json_int_t)bytes.size));
    } else if (t->data) {
        json_object_set_new_nocheck(object, "data", reply_values(reply, t));
    }
    return object;
}

bool reply_write(api_reply *reply, bool is_pretty, byte_chain *out, size_t *json_size)
{
    size_t start = out->size;
    if (!ctx_check_memory(reply->ctx) || !json_write(out, reply->root, is_pretty))
        return false;
    if (!reply->is_binary)
        chain_text(out, "\n");
    if (json_size)
        *json_size = out->size - start;
    for (size_t i = 0; i < reply->trailing_count; i++)
        chain_attach(out, reply->trailing[i].bytes, reply->trailing[i].size);
    return ctx_check_memory(reply->ctx);
}
