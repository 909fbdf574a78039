#pragma once

#include <jansson.h>

#include "ops/core/context.h"

#define OPSERVE_VERSION "0.2.0"

typedef struct {
    size_t max_body;           /* after decompression */
    size_t max_request_memory; /* the limit of a request's arena */
    size_t max_json_depth;
    size_t max_json_size; /* outside `data` */
    size_t max_work;
    size_t max_cases;       /* in one generated suite */
    size_t max_plans;       /* kept for one loaded model: one for each arithmetic and input shape */
    size_t max_graph_depth; /* how deep a model's subgraphs may nest */
} api_limits;

extern const api_limits default_limits;

/* Shared by all requests, and fixed before the first. */
typedef struct {
    api_limits limits;
    isa isa;
    struct model_store *models; /* may be NULL */
    block_source
        *model_memory; /* for loaded models and their plans, on any thread; NULL for the heap */
    bool maps_models;  /* the store's files will not change while they are loaded */
} api_env;

typedef struct {
    op_ctx op;
    const api_env *env;
    bool is_on_loop;     /* the network loop's thread is serving it, so it must be brief */
    arena *outer_memory; /* of the request that this one runs inside, if any */
} api_ctx;

/* Call it before the first request, and before other threads use jansson. It is the one change that
 * this layer makes to the whole process: it replaces jansson's allocator. Outside api_begin and
 * api_end, the new one passes every call to the old one, so the program's own JSON is unharmed. */
void api_adopt_jansson(void);

/* Starts serving one request on this thread. Until api_end, jansson allocates from `memory`, so no
 * json_t needs freeing, and a failed allocation shows in ctx_check_memory. The caller may then set
 * the team and the cancellation flag. */
void api_begin(api_ctx *api, const api_env *env, arena *memory);

/* On the same thread. The request's bytes and tensors last until its arena is released, but jansson
 * must not change or free its documents any more. */
void api_end(api_ctx *api);

/* For users of the opserve program: if a limit was passed, the message also names its flag. */
op_error error_with_flag(const op_error *error);
