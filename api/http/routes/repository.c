/* Triton's model repository extension. */
#include "api/codecs/json_fields.h"
#include "api/http/exchange.h"
#include "api/inference/served.h"
#include "api/models/store.h"

/* The body may be empty, or an object with the one key `key`. */
static bool read_body(api_ctx *api, const http_request *request, const char *key, json_t **root)
{
    json_document document = {json_object()};
    if (request->body.size > 0 && !json_document_read(api, request->body, 1, &document))
        return false;
    *root = document.root;
    return ctx_check_memory(&api->op) && json_check_keys(&api->op, *root, "", NAMES(key));
}

static bool list(api_ctx *api, const http_request *request, const char *wildcard,
                 http_response *response)
{
    json_t *root;
    bool only_ready = false;
    if (!read_body(api, request, "ready", &root) ||
        !json_read_bool(&api->op, root, "", "ready", &only_ready))
        return false;
    json_t *all = served_index(api), *chosen = json_array();
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *entry = json_array_get(all, i);
        if (!only_ready || !json_object_get(entry, "reason"))
            json_array_append(chosen, entry);
    }
    return respond_document(&api->op, response, chosen);
}

/* Triton's parameters `config` and `file:...` would replace the folder's model. */
static bool control(api_ctx *api, const http_request *request, const char *name,
                    http_response *response, bool (*act)(api_ctx *api, const char *name))
{
    json_t *root;
    if (!read_body(api, request, "parameters", &root))
        return false;
    json_t *parameters = json_field(root, "parameters");
    json_object_del(parameters, "unload_dependents");
    if (parameters && (!json_is_object(parameters) || json_object_size(parameters) > 0))
        return fail(&api->op, ERR_UNSUPPORTED, "/parameters",
                    "a model loads from the server's folder alone; put it there, or send it with "
                    "a request to /api/v1 as the part `model`");
    return act(api, name) && respond_document(&api->op, response, json_object());
}

static bool load(api_ctx *api, const http_request *request, const char *name,
                 http_response *response)
{
    return control(api, request, name, response, store_load);
}

static bool unload(api_ctx *api, const http_request *request, const char *name,
                   http_response *response)
{
    return control(api, request, name, response, store_unload);
}

const http_route routes_repository[] = {
    {"POST", "/v2/repository/index", list},
    {"POST", "/v2/repository/models/*/load", load},
    {"POST", "/v2/repository/models/*/unload", unload},
    {0},
};
