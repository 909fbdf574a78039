#include "api/inference/request.h"

#include "api/case/call.h"
#include "api/case/form.h"
#include "api/codecs/json_fields.h"
#include "api/codecs/span.h"

#define TENSOR_PROPERTIES "scale", "zero_point", "axis", "block_size"

/* Triton's scheduling, and MLServer's hint, mean nothing to a pure function. */
static bool is_ignored(const char *key)
{
    return is_among(key, NAMES("binary_data_output", "sequence_id", "sequence_start",
                               "sequence_end", "priority", "timeout", "headers", "content_type")) ||
           span_starts_with(span_of(key), "triton_");
}

static json_t *raw_request(api_ctx *api, const served_model *model, size_t size)
{
    served_signature signature;
    if (!served_describe(api, model, &signature))
        return NULL;
    const tensor *in = signature.inputs;
    size_t unknown_axes = 0;
    json_t *sizes = json_array();
    for (int axis = 0; signature.input_count > 0 && axis < in->shape.rank; axis++) {
        size_t step = tensor_bytes(in);
        bool is_unknown = in->shape.dims[axis] == SIZE_UNKNOWN;
        unknown_axes += is_unknown;
        json_array_append_new(sizes, json_integer(!is_unknown ? in->shape.dims[axis]
                                                  : step > 0  ? (json_int_t)(size / step)
                                                              : 0));
    }
    if (signature.input_count == 0 || unknown_axes > 1 || in->shape.rank == RANK_UNKNOWN) {
        error_set(&api->op, ERR_INPUT_COUNT, "", NULL,
                  "a raw request needs an input with at most one variable size; send JSON first");
        return NULL;
    }
    return json_pack("{s[{ss ss so s{sI}}] s{sb}}", "inputs", "name", in->name, "datatype",
                     dtype_name(in->dtype), "shape", sizes, "parameters", "binary_data_size",
                     (json_int_t)size, "parameters", "binary_data_output", true);
}

static bool read_document(api_ctx *api, const served_model *model, const inference_message *message,
                          json_document *document)
{
    if (message->is_raw) {
        *document = (json_document){raw_request(api, model, message->binary.size)};
        return ctx_check_memory(&api->op) && document->root;
    }
    return json_document_read(api, message->json, 1, document) &&
           json_check_keys(
               &api->op, document->root, "",
               NAMES("inputs", "parameters", "outputs", "id", "model_name", "model_version"));
}

/* The header's, then the request's own, which prevail. */
static bool gather_parameters(api_ctx *api, const char *header, json_t *own, json_t *parameters)
{
    json_document document;
    if (header && !json_document_read(api, span_of(header), 1, &document))
        return error_prefix(&api->op, PARAMETERS_HEADER);
    bool has_tensor = false;
    for (size_t i = 0; header && i < document.cut_count; i++)
        has_tensor |= document.cuts[i].is_data;
    if (header && (has_tensor || json_object_update(parameters, document.root) != 0))
        return ctx_check_memory(&api->op) &&
               fail(&api->op, ERR_MALFORMED, "",
                    PARAMETERS_HEADER " must be a JSON object, with no tensor in it");
    return !own || json_object_update(parameters, own) == 0 ||
           (ctx_check_memory(&api->op) && fail(&api->op, ERR_MALFORMED, "/parameters",
                                               "parameters must be a JSON object, in braces"));
}

/* Moves a tensor's own `scale` to the request's `NAME.scale`, and so on. */
static bool lift_parameters(op_ctx *ctx, json_t *entry, const char *path, const char *const *lifted,
                            const char *const *known, json_t *parameters)
{
    json_t *own = json_field(entry, "parameters");
    const char *name = NULL, *inner = own ? ctx_printf(ctx, "%s/parameters", path) : "";
    if (!inner || !json_read_text(ctx, entry, path, "name", &name))
        return false;
    if (!name)
        return fail_key(ctx, ERR_MALFORMED, path, "name", "%s has no name; give one", path);
    json_object_del(own, "content_type");
    if (own && !json_check_keys(ctx, own, inner, known))
        return false;
    for (; own && *lifted; lifted++) {
        json_t *value = json_field(own, *lifted);
        if (value)
            json_object_set(parameters, ctx_printf(ctx, "%s.%s", name, *lifted), value);
        json_object_del(own, *lifted);
    }
    return true;
}

static bool read_list(op_ctx *ctx, const json_t *root, const char *key, json_t *parameters)
{
    bool is_output = strcmp(key, "outputs") == 0;
    const json_t *list = json_field(root, key);
    if (list && !json_is_array(list))
        return fail_key(ctx, ERR_MALFORMED, "", key, "%s must be a list, in brackets", key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *entry = json_array_get(list, i);
        const char *path = ctx_printf(ctx, "/%s/%zu", key, i);
        bool is_read =
            path &&
            (is_output
                 ? json_check_keys(ctx, entry, path, NAMES("name", "parameters")) &&
                       lift_parameters(ctx, entry, path, NAMES(TENSOR_PROPERTIES, "datatype"),
                                       NAMES("binary_data", TENSOR_PROPERTIES, "datatype"),
                                       parameters) &&
                       json_read_bool(ctx, json_field(entry, "parameters"), path, "binary_data",
                                      &(bool){false})
                 : lift_parameters(ctx, entry, path, NAMES(TENSOR_PROPERTIES),
                                   NAMES("binary_data_size", "binary_data", TENSOR_PROPERTIES),
                                   parameters));
        if (!is_read)
            return false;
    }
    return true;
}

static bool list_parts(op_ctx *ctx, json_t *parameters, const json_t *outputs, form_parts *given)
{
    *given = (form_parts){
        ctx_alloc(ctx, json_object_size(parameters) + json_array_size(outputs), sizeof(form_part))};
    if (!given->parts)
        return false;
    for (void *at = json_object_iter(parameters); at; at = json_object_iter_next(parameters, at)) {
        const char *key = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        if (is_among(key, NAMES("op", "model", "case", "tensors", "outputs")))
            return fail_key(ctx, ERR_MALFORMED, "/parameters", key,
                            "%s is no parameter; the path and the request's own keys say that",
                            key);
        if (is_ignored(key) || json_is_null(value))
            continue;
        given->parts[given->count++] = json_is_string(value)
                                           ? (form_part){key, span_of(json_string_value(value))}
                                           : (form_part){key, .json = value};
    }
    for (size_t i = 0; i < json_array_size(outputs); i++)
        given->parts[given->count++] = (form_part){
            "outputs",
            .json = json_pack("[O]", json_object_get(json_array_get(outputs, i), "name"))};
    return ctx_check_memory(ctx);
}

static bool apply_pin(op_ctx *ctx, const served_model *model, api_case *c)
{
    const port_def *ports = model->pinned ? registry_default(model->op)->inputs : NULL;
    for (size_t i = 0; ports && i < c->input_count; i++) {
        tensor *in = &c->inputs[i].tensor;
        size_t named = port_position(ports, in->name);
        if (c->inputs[i].is_null ||
            port_at(ports, named != SIZE_MAX ? named : i)->type != model->pinned_type)
            continue;
        in->dtype = in->dtype ? in->dtype : model->pinned;
        if (in->dtype != model->pinned)
            return fail_datatype(ctx, in, "%s takes %s, but %s is %s; call %s for any datatype",
                                 quoted(model->name).text, dtype_name(model->pinned), in->path,
                                 dtype_name(in->dtype), model->subject);
    }
    return true;
}

bool inference_request_read(api_ctx *api, const served_model *model,
                            const inference_message *message, inference_request *request)
{
    op_ctx *ctx = &api->op;
    json_document *document = ctx_alloc(ctx, 1, sizeof *document);
    if (!document || !read_document(api, model, message, document))
        return false;
    json_t *root = document->root, *parameters = json_object();
    *request =
        (inference_request){.id = json_field(root, "id"), .outputs = json_field(root, "outputs")};
    case_form form = {.document = document, .binary = message->binary};
    if (!json_read_text(ctx, root, "", "id", &(const char *){NULL}) ||
        !gather_parameters(api, message->parameters, json_field(root, "parameters"), parameters) ||
        !json_read_bool(ctx, parameters, "/parameters", "binary_data_output",
                        &request->prefers_binary) ||
        !read_list(ctx, root, "inputs", parameters) ||
        !read_list(ctx, root, "outputs", parameters) ||
        !list_parts(ctx, parameters, request->outputs, &form.given))
        return false;
    document->root = json_pack("{ss sO?}", model->op ? "op" : "model", model->subject, "inputs",
                               json_field(root, "inputs"));
    return ctx_check_memory(ctx) && form_to_case(api, &form, &request->c) &&
           apply_pin(ctx, model, &request->c);
}
