#include "api/inference/response.h"

#include <string.h>

#include "api/codecs/json_fields.h"
#include "api/inference/parameters.h"

typedef struct {
    api_reply *reply;
    json_t *outputs, *parameters;
    bool has_binary;
} response;

/* Triton's C++ client takes any output that has `parameters` for a binary one, so quantization
 * goes in the response's. Its Python client turns an empty binary output into float64. */
static void add_output(response *r, tensor t, bool is_binary)
{
    set_quantization_parameters(r->reply->ctx, r->parameters, &t);
    t.quant = (quantization){0};
    r->reply->is_binary = is_binary && tensor_count(&t) > 0;
    r->has_binary |= r->reply->is_binary;
    json_array_append_new(r->outputs, reply_tensor(r->reply, &t));
}

static const tensor *find_output(const api_reply *run, const char *name, bool is_operator)
{
    for (size_t i = 0; i < run->output_count; i++)
        if (run->outputs[i].name && strcmp(run->outputs[i].name, name) == 0)
            return &run->outputs[i];
    return is_operator && strcmp(name, "output") == 0 ? run->outputs : NULL;
}

static bool add_wanted(response *r, const served_model *model, const inference_request *request,
                       const api_reply *run, const json_t *wanted)
{
    const char *name = json_string_value(json_object_get(wanted, "name"));
    const json_t *choice = json_field(json_field(wanted, "parameters"), "binary_data");
    const tensor *found = find_output(run, name, model->op != NULL);
    if (!found)
        return fail(r->reply->ctx, ERR_INPUT_COUNT, "/outputs", "%s gives no output named %s",
                    model->subject, quoted(name).text);
    tensor named = *found;
    named.name = name;
    add_output(r, named, choice ? json_is_true(choice) : request->prefers_binary);
    return ctx_check_time(r->reply->ctx);
}

/* The nodes of a model that lack the arithmetic that was asked for. */
static void add_fallbacks(response *r, const json_t *fallbacks)
{
    size_t count = json_array_size(fallbacks);
    int64_t *nodes = count > 0 ? ctx_alloc(r->reply->ctx, count, sizeof *nodes) : NULL;
    for (size_t i = 0; nodes && i < count; i++)
        nodes[i] = json_integer_value(json_object_get(json_array_get(fallbacks, i), "node"));
    if (nodes)
        json_object_set_new(r->parameters, "fallbacks",
                            numbers_parameter(r->reply->ctx, DT_I64, nodes, count));
}

bool inference_response(const served_model *model, const inference_request *request,
                        const api_reply *run, api_reply *reply)
{
    response r = {reply, json_array(), json_object()};
    size_t wanted = json_array_size(request->outputs);
    const char *first =
        json_string_value(json_object_get(json_array_get(request->outputs, 0), "name"));
    if (wanted == 1 && model->graph && strcmp(first, "*") == 0)
        wanted = 0; /* the run has listed every tensor */
    for (size_t i = 0; i < wanted; i++)
        if (!add_wanted(&r, model, request, run, json_array_get(request->outputs, i)))
            return false;
    for (size_t i = 0; wanted == 0 && i < run->output_count; i++)
        if (tensor_is_present(&run->outputs[i]))
            add_output(&r, run->outputs[i], request->prefers_binary);
    add_fallbacks(&r, json_object_get(run->root, "fallbacks"));
    reply->is_binary = r.has_binary;
    reply->subject = model->subject;
    reply->root =
        json_pack("{so ss sO* so* so}", "model_name", json_printable(reply->ctx, model->name),
                  "model_version", model->version, "id", request->id, "parameters",
                  json_object_size(r.parameters) > 0 ? r.parameters : NULL, "outputs", r.outputs);
    return ctx_check_memory(reply->ctx);
}
