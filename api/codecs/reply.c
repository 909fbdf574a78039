#include "api/codecs/reply.h"

#include <stdlib.h>
#include <string.h>

#include "api/codecs/json_data.h"
#include "api/codecs/number.h"
#include "ops/core/phrase.h"

/* A stand-in is a string that starts with NUL, as no text from a request or a C string can. After
 * the NUL comes the JSON text of a number, or HELD and an index into the held tensors. */
#define WRITTEN_STAND_IN "\"\\u0000"
enum { HELD = '#' };

typedef struct {
    tensor tensor;
    bool follows_json;
} held_tensor;

static size_t hold(api_reply *reply, const tensor *t, bool follows_json)
{
    held_tensor held = {*t, follows_json};
    reply->held = reply->held ? reply->held : json_array();
    json_array_append_new(reply->held, json_stringn_nocheck((const char *)&held, sizeof held));
    return json_array_size(reply->held) - 1;
}

static held_tensor held_at(const api_reply *reply, size_t index)
{
    held_tensor held;
    memcpy(&held, json_string_value(json_array_get(reply->held, index)), sizeof held);
    return held;
}

json_t *reply_values(api_reply *reply, const tensor *t)
{
    char text[2 + NUMBER_TEXT_SIZE] = {'\0', HELD};
    return json_stringn_nocheck(text,
                                (size_t)(chars_from_u64(text + 2, hold(reply, t, false)) - text));
}

json_t *json_element(dtype type, const void *data, size_t index)
{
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
    if (!q->per_channel)
        return json_pack("{so sI}", "scale", json_double(q->scales[0]), "zero_point",
                         (json_int_t)q->zero_points[0]);
    tensor scales = {.dtype = DT_F64, .shape = {1, {(int64_t)q->count}}, .data = (void *)q->scales};
    tensor zero_points = {.dtype = DT_I64, .shape = scales.shape, .data = (void *)q->zero_points};
    return json_pack("{so so si}", "scale", reply_values(reply, &scales), "zero_point",
                     reply_values(reply, &zero_points), "axis", q->axis);
}

json_t *reply_tensor(api_reply *reply, const tensor *t)
{
    json_t *object = json_object();
    if (t->name)
        json_object_set_new_nocheck(object, "name", json_printable(reply->ctx, t->name));
    json_object_set_new_nocheck(object, "datatype", json_string_nocheck(dtype_name(t->dtype)));
    json_object_set_new_nocheck(object, "shape", json_shape(&t->shape));
    if (t->bounds) {
        json_object_set_new(object, "min_shape", json_shape(&t->bounds->min));
        json_object_set_new(object, "max_shape", json_shape(&t->bounds->max));
    }
    if (tensor_is_quantized(t))
        json_object_set_new(object, "quantization", quantization_json(reply, &t->quant));
    if (t->data && reply->is_binary) {
        hold(reply, t, true);
        json_object_set_new(object, "parameters",
                            json_pack("{sI}", "binary_data_size", (json_int_t)tensor_bytes(t)));
    } else if (t->data) {
        json_object_set_new_nocheck(object, "data", reply_values(reply, t));
    }
    return object;
}

/* jansson would write 0.1 as 0.10000000000000001. */
static void shorten_reals(json_t *container)
{
    for (size_t i = 0; i < json_array_size(container); i++) {
        json_t *value = json_array_get(container, i);
        if (json_is_real(value))
            json_array_set_new(container, i, json_double(json_real_value(value)));
        else
            shorten_reals(value);
    }
    for (void *at = json_object_iter(container); at; at = json_object_iter_next(container, at)) {
        json_t *value = json_object_iter_value(at);
        if (json_is_real(value))
            json_object_iter_set_new(container, at, json_double(json_real_value(value)));
        else
            shorten_reals(value);
    }
}

static bool fill_stand_ins(const api_reply *reply, const char *text, byte_chain *out)
{
    for (const char *mark; (mark = strstr(text, WRITTEN_STAND_IN));) {
        chain_attach(out, text, (size_t)(mark - text));
        const char *content = mark + strlen(WRITTEN_STAND_IN);
        size_t size = strcspn(content, "\"");
        if (*content == HELD) {
            held_tensor held = held_at(reply, strtoul(content + 1, NULL, 10));
            if (!json_data_write(out, &held.tensor))
                return false;
        } else {
            chain_write(out, content, size);
        }
        text = content + size + 1;
    }
    chain_attach(out, text, strlen(text));
    return true;
}

bool reply_write(api_reply *reply, bool is_pretty, byte_chain *out, size_t *json_size)
{
    shorten_reals(reply->root);
    const char *text = json_dumps(reply->root, is_pretty ? JSON_INDENT(2) : JSON_COMPACT);
    if (!ctx_check_memory(reply->ctx))
        return false;
    if (!text)
        return fail(reply->ctx, ERR_DATA, "", "the reply holds text that is not UTF-8");
    size_t start = out->size;
    if (!fill_stand_ins(reply, text, out))
        return false;
    if (!reply->is_binary)
        chain_text(out, "\n");
    if (json_size)
        *json_size = out->size - start;
    for (size_t i = 0; i < json_array_size(reply->held); i++) {
        held_tensor held = held_at(reply, i);
        if (held.follows_json)
            chain_attach(out, held.tensor.data, tensor_bytes(&held.tensor));
    }
    return ctx_check_memory(reply->ctx);
}
