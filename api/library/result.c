#include "api/library/result.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "api/codecs/json_writer.h"
#include "api/codecs/raw.h"
#include "api/library/public_call.h"
#include "ops/core/phrase.h"

#define NO_MEMORY "no memory is free just now"

typedef struct {
    opserve_result result;
    arena memory;
} owned_result;

static const opserve_result success = {OPSERVE_OK, "", "{}", "", "", ""};
static const opserve_result no_memory = {
    OPSERVE_REFUSED,
    NO_MEMORY,
    "{\"error\":\"" NO_MEMORY "\",\"code\":\"overloaded\",\"where\":\"\"}",
    "overloaded",
    "",
    ""};

const opserve_result *result_of_success(void)
{
    return &success;
}

static owned_result *new_result(void)
{
    owned_result *owned = malloc(sizeof *owned);
    if (owned) {
        owned->result = success;
        arena_init(&owned->memory, NULL, SIZE_MAX);
    }
    return owned;
}

void opserve_result_free(const opserve_result *result)
{
    if (!result || result == &success || result == &no_memory)
        return;
    owned_result *owned = (owned_result *)result;
    arena_release(&owned->memory);
    free(owned);
}

static const opserve_result *if_whole(owned_result *owned)
{
    if (owned->memory.failure == ARENA_OK)
        return &owned->result;
    opserve_result_free(&owned->result);
    return &no_memory;
}

/* Below, `own` allocates in the result, and a failure shows in if_whole. */
static const char *copy_text(op_ctx *own, const char *text)
{
    return text ? ctx_string(own, text, strlen(text)) : "";
}

static const char *copy_field(op_ctx *own, const json_t *object, const char *key)
{
    return copy_text(own, json_string_value(json_object_get(object, key)));
}

static const char *write_json(op_ctx *own, json_t *value)
{
    byte_chain text = {own};
    return json_write(&text, value, false) ? chain_join(&text) : NULL;
}

const opserve_result *result_of_error(visit *v)
{
    const op_error error = visit_error(v);
    owned_result *owned = new_result();
    if (!owned)
        return &no_memory;
    /* The visit's memory may be what ran out. */
    api_ctx api;
    api_begin(&api, v->api.env, &owned->memory);
    opserve_result *r = &owned->result;
    r->status = OPSERVE_REFUSED;
    r->text = copy_text(&api.op, error.message);
    r->code = error_code_name(error.code);
    r->where = copy_text(&api.op, error.where);
    json_t *root = json_pack("{so ss so}", "error", json_printable(&api.op, error.message), "code",
                             r->code, "where", json_printable(&api.op, error.where));
    r->json = root ? write_json(&api.op, root) : NULL;
    api_end(&api);
    return if_whole(owned);
}

static void read_number(opserve_step *step)
{
    const char *start = step->value + (*step->value == '"');
    char *end;
    step->real = strtod(start, &end);
    if (end == start)
        step->real = NAN;
    errno = 0;
    const int64_t integer = strtoll(step->value, &end, 10);
    step->integer = *end || errno ? 0 : integer;
}

/* A model's case may have a count under the key "steps". */
static const opserve_step *copy_steps(op_ctx *own, const json_t *list, size_t *count)
{
    *count = json_array_size(list);
    opserve_step *steps = *count > 0 ? ctx_alloc(own, *count, sizeof *steps) : NULL;
    for (size_t i = 0; steps && i < *count; i++) {
        const json_t *step = json_array_get(list, i);
        steps[i] = (opserve_step){copy_field(own, step, "name"), copy_field(own, step, "detail"),
                                  write_json(own, json_object_get(step, "value"))};
        if (steps[i].value)
            read_number(&steps[i]);
    }
    return steps;
}

static void copy_quantization(op_ctx *own, const quantization *q, opserve_array *to)
{
    if (q->per_channel || q->block_size > 0) {
        to->scale_count = q->count;
        to->scales = ctx_copy(own, q->scales, q->count * sizeof *q->scales);
        to->zero_points = ctx_copy(own, q->zero_points, q->count * sizeof *q->zero_points);
        to->axis = q->axis;
        to->block_size = q->block_size;
    } else if (q->count > 0) {
        to->scale = q->scales[0];
        to->zero_point = q->zero_points[0];
    }
}

static bool keep_output(visit *v, op_ctx *own, const tensor *t, opserve_array *to)
{
    *to = (opserve_array){copy_text(own, t->name), dtype_name(t->dtype)};
    if (tensor_is_container(t))
        return true;
    to->shape = ctx_copy(own, t->shape.dims, sizeof t->shape.dims);
    to->rank = (size_t)t->shape.rank;
    copy_quantization(own, &t->quant, to);
    const byte_span bytes = raw_bytes(&v->api.op, t);
    if (!ctx_check_memory(&v->api.op))
        return false;
    const kept_bytes kept = visit_keep(v, bytes);
    to->data = kept.data;
    to->size = bytes.size;
    return (kept.block && arena_on_release(own->arena, free, kept.block)) ||
           fail_no_memory(&v->api.op);
}

static bool keep_outputs(visit *v, op_ctx *own, const api_reply *reply, opserve_result *r)
{
    opserve_array *outputs = ctx_alloc(own, reply->output_count, sizeof *outputs);
    for (size_t i = 0; outputs && i < reply->output_count; i++)
        if (!keep_output(v, own, &reply->outputs[i], &outputs[i]))
            return false;
    r->outputs = outputs;
    r->output_count = reply->output_count;
    return true;
}

static const opserve_array *output_for(const opserve_result *r, const opserve_call *c, size_t index)
{
    const char *name = c->outputs[index].name;
    for (size_t i = 0; name && i < r->output_count; i++)
        if (strcmp(name, r->outputs[i].name) == 0)
            return &r->outputs[i];
    /* A model's reply leaves out those that the case skips. */
    size_t position = index;
    for (size_t i = 0; c->model && i < index; i++)
        position -= is_blank(&c->outputs[i]);
    return position < r->output_count ? &r->outputs[position] : NULL;
}

static bool check_buffer(op_ctx *ctx, const opserve_array *found, const opserve_array *wanted,
                         size_t index)
{
    const char *where = ctx_printf(ctx, "/outputs/%zu", index);
    if (!where)
        return false;
    if (!found || !found->data)
        return fail(ctx, ERR_DATA, where, "outputs[%zu] is no tensor, so leave its buffer out",
                    index);
    if (wanted->datatype && dtype_from_name(wanted->datatype) != dtype_from_name(found->datatype))
        return fail(ctx, ERR_DATATYPE, where, "%s is %s, but outputs[%zu] says %s",
                    quoted(found->name).text, found->datatype, index,
                    quoted(wanted->datatype).text);
    return wanted->size == found->size ||
           fail(ctx, ERR_DATA, where, "%s has %zu bytes of %s, but the size of outputs[%zu] is %zu",
                quoted(found->name).text, found->size, found->datatype, index, wanted->size);
}

static bool fill_buffers(op_ctx *ctx, const opserve_result *r, const opserve_call *c)
{
    for (size_t i = 0; i < c->output_count; i++)
        if (c->outputs[i].buffer && !check_buffer(ctx, output_for(r, c, i), &c->outputs[i], i))
            return false;
    for (size_t i = 0; i < c->output_count; i++)
        if (c->outputs[i].buffer)
            memcpy(c->outputs[i].buffer, output_for(r, c, i)->data, c->outputs[i].size);
    return true;
}

const opserve_result *result_of_reply(visit *v, api_reply *reply, const opserve_call *c)
{
    size_t size;
    const char *json = local_reply_json(reply, &size);
    if (!json)
        return result_of_error(v);
    owned_result *owned = new_result();
    if (!owned)
        return &no_memory;
    op_ctx own = {.arena = &owned->memory};
    opserve_result *r = &owned->result;
    r->status = reply->is_mismatch ? OPSERVE_MISMATCH : OPSERVE_OK;
    r->json = ctx_string(&own, json, size);
    r->text = copy_field(&own, reply->root, "text");
    r->cause = copy_field(&own, json_array_get(json_object_get(reply->root, "causes"), 0), "name");
    r->constants = copy_steps(&own, json_object_get(reply->root, "constants"), &r->constant_count);
    r->steps = copy_steps(&own, json_object_get(reply->root, "steps"), &r->step_count);
    if ((!reply->is_binary || keep_outputs(v, &own, reply, r)) &&
        (owned->memory.failure != ARENA_OK || fill_buffers(&v->api.op, r, c)))
        return if_whole(owned);
    opserve_result_free(r);
    return result_of_error(v);
}
