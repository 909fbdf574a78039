#pragma once

#include <jansson.h>

#include "ops/core/context.h"

#define OPSERVE_VERSION "0.1.0"

typedef struct {
    size_t max_body;           /* after decompression */
    size_t max_request_memory; /* the limit of a request's arena */
    size_t max_json_depth;
    size_t max_json_size; /* outside `data` */
    size_t max_work;
    size_t max_cases; /* in one generated suite */
    size_t max_plans; /* kept for one loaded model: one for each arithmetic and input shape */
} api_limits;

extern const api_limits default_limits;

/* Shared by all requests, and fixed before the first. */
typedef struct {
    api_limits limits;
    isa isa;
    struct model_store *models; /* may be NULL */
} api_env;

typedef struct {
    op_ctx op;
    const api_env *env;
    bool is_on_loop; /* the network loop's thread is serving it, so it must be brief */
} api_ctx;

/* Starts serving one request on this thread. From here on jansson allocates from `memory`, so no
 * json_t needs freeing, and a failed allocation shows in ctx_check_memory. The caller may then set
 * the team and the cancellation flag. */
void api_begin(api_ctx *api, const api_env *env, arena *memory);
