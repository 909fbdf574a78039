#include "api/library/public_call.h"

#include <math.h>

#include "api/codecs/span.h"
#include "api/library/engine.h"

/* JSON has no number for the others, and reading the case refuses their text. */
static json_t *scale_json(double scale)
{
    return isfinite(scale) ? json_real(scale) : json_string("NaN");
}

static json_t *quantization_json(op_ctx *ctx, const opserve_array *t)
{
    if (t->scale_count == 0)
        return t->scale == 0 && t->zero_point == 0
                   ? NULL
                   : json_pack("{so sI}", "scale", scale_json(t->scale), "zero_point",
                               (json_int_t)t->zero_point);
    json_t *scales = json_array(), *zero_points = json_array();
    for (size_t i = 0; i < t->scale_count && !ctx_is_exhausted(ctx); i++) {
        json_array_append_new(scales, scale_json(t->scales[i]));
        json_array_append_new(zero_points, json_integer(t->zero_points ? t->zero_points[i] : 0));
    }
    return json_pack("{so so sI so*}", "scale", scales, "zero_point", zero_points, "axis",
                     (json_int_t)t->axis, "block_size",
                     t->block_size != 0 ? json_integer(t->block_size) : NULL);
}

static json_t *shape_json(const opserve_array *t)
{
    json_t *sizes = t->shape ? json_array() : NULL;
    for (size_t axis = 0; axis < t->rank; axis++)
        json_array_append_new(sizes, json_integer(t->shape[axis]));
    return sizes;
}

bool is_blank(const opserve_array *t)
{
    return !t->name && !t->datatype && !t->shape && !t->data && !t->buffer && t->scale == 0 &&
           t->scale_count == 0;
}

static json_t *tensor_json(op_ctx *ctx, const opserve_array *t)
{
    if (is_blank(t))
        return json_null();
    return json_pack("{so* so* so* so*}", "name", t->name ? json_string_nocheck(t->name) : NULL,
                     "datatype", t->datatype ? json_string_nocheck(t->datatype) : NULL, "shape",
                     shape_json(t), "quantization", quantization_json(ctx, t));
}

/* NULL if its members agree. */
static const char *fault_of(const opserve_array *t, bool may_have_buffer)
{
    if (t->rank > MAX_RANK)
        return "its rank is above 8; merge some axes";
    if (t->rank > 0 && !t->shape)
        return "it has a rank, but its shape is NULL; give both or neither";
    if ((t->scale_count > 0) != (t->scales != NULL) || (t->zero_points && !t->scales))
        return "give scales and scale_count together; zero_points needs both";
    if (t->buffer && !may_have_buffer)
        return "only an output of opserve_run has a buffer; give values to read as data";
    if (t->size > 0 && !t->data && !t->buffer)
        return "it has a size, but its data is NULL; give both or neither";
    return NULL;
}

static bool add_tensors(op_ctx *ctx, const opserve_call *c, bool is_output, lent_values *lent,
                        local_request *request)
{
    const char *key = is_output ? "outputs" : "inputs";
    const opserve_array *tensors = is_output ? c->outputs : c->inputs;
    const size_t count = is_output ? c->output_count : c->input_count;
    const bool is_written = is_output && strcmp(request->verb, "run") == 0;
    if ((count > 0) != (tensors != NULL))
        return fail_key(ctx, ERR_MALFORMED, "", key, "give %s and %s together, or neither", key,
                        is_output ? "output_count" : "input_count");
    if (count == 0)
        return true;
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const opserve_array *t = &tensors[i];
        const char *fault = fault_of(t, is_written);
        if (fault) {
            const char *where = ctx_printf(ctx, "/%s/%zu", key, i);
            return where && fail(ctx, ERR_MALFORMED, where, "%s[%zu]: %s", key, i, fault);
        }
        json_array_append_new(list, tensor_json(ctx, t));
        if (t->data && !is_written)
            lent[request->lent_count++] = (lent_values){is_output, i, {t->data, t->size}};
    }
    json_object_set_new(request->document.root, key, list);
    return ctx_check_memory(ctx);
}

bool read_public_call(api_ctx *api, const char *verb, const opserve_call *c, local_request *request)
{
    op_ctx *ctx = &api->op;
    if (!verb || !c)
        return fail(ctx, ERR_MALFORMED, "", "the %s is NULL; give one", c ? "verb" : "call");
    *request = (local_request){verb, .model = {c->model ? &c->model->model : NULL}};
    if (!json_document_read(api, span_of(c->json && *c->json ? c->json : "{}"), 1,
                            &request->document))
        return false;
    if (!json_is_object(request->document.root))
        return fail(ctx, ERR_MALFORMED, "", "json must be an object, in braces");
    if (c->op)
        json_object_set_new(request->document.root, "op", json_string_nocheck(c->op));
    size_t count;
    if (__builtin_add_overflow(c->input_count, c->output_count, &count))
        count = SIZE_MAX;
    lent_values *lent = ctx_alloc(ctx, count, sizeof *lent);
    request->lent = lent;
    return lent && add_tensors(ctx, c, false, lent, request) &&
           add_tensors(ctx, c, true, lent, request);
}
