/* Triton's model repository extension. */
#include <string.h>

#include "api/codecs/json_fields.h"
#include "api/http/exchange.h"
#include "api/inference/served.h"
#include "ops/core/attribute.h"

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

const http_route routes_repository[] = {
    {"POST", "/v2/repository/index", list},
    {0},
};
