#include "api/library/engine.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/codecs/json_fields.h"
#include "api/models/file.h"
#include "api/models/store.h"
#include "ops/core/thread_pool.h"

enum { MOST_JSON_SIZE = 1 << 30, MOST_JSON_DEPTH = 2048, MOST_GRAPH_DEPTH = 128 };

static api_env defaults;

/* A program has no other users to leave room for. */
static void find_defaults(void)
{
    defaults = (api_env){default_limits, isa_best()};
    defaults.limits.max_request_memory =
        (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    defaults.limits.max_body = defaults.limits.max_request_memory;
    defaults.limits.max_json_size = MOST_JSON_SIZE;
}

const api_env *default_env(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_defaults);
    return &defaults;
}

static bool read_count(op_ctx *ctx, const json_t *options, const char *key, int64_t most,
                       size_t *count)
{
    int64_t value = (int64_t)*count;
    const bool is_read = json_read_integer(ctx, options, "", key, 1, most, &value);
    *count = (size_t)value;
    return is_read;
}

static bool read_limits(op_ctx *ctx, const json_t *options, api_limits *limits)
{
    return read_count(ctx, options, "max_request_memory", INT64_MAX, &limits->max_request_memory) &&
           read_count(ctx, options, "max_work", INT64_MAX, &limits->max_work) &&
           read_count(ctx, options, "max_cases", INT64_MAX, &limits->max_cases) &&
           read_count(ctx, options, "max_plans", INT64_MAX, &limits->max_plans) &&
           read_count(ctx, options, "max_graph_depth", MOST_GRAPH_DEPTH,
                      &limits->max_graph_depth) &&
           read_count(ctx, options, "max_json_depth", MOST_JSON_DEPTH, &limits->max_json_depth) &&
           read_count(ctx, options, "max_json_size", MOST_JSON_SIZE, &limits->max_json_size) &&
           read_count(ctx, options, "max_body", INT64_MAX, &limits->max_body);
}

/* A call that names such a model is told why it did not load. */
static void ignore_problem(const char *name, const char *problem)
{
}

static bool open_folder(op_ctx *ctx, opserve_engine *engine, const char *folder)
{
    char *lasting = arena_alloc(&engine->memory, strlen(folder) + 1);
    if (!lasting)
        return fail_no_memory(ctx);
    memcpy(lasting, folder, strlen(folder) + 1);
    engine->env.models = store_open(ctx, &engine->env, lasting, false, ignore_problem);
    return engine->env.models != NULL;
}

static bool follow_options(op_ctx *ctx, json_t *options, opserve_engine *engine)
{
    size_t threads = 1;
    const char *folder = NULL;
    if (!json_check_keys(ctx, options, "",
                         NAMES("threads", "models", "max_request_memory", "max_work", "max_cases",
                               "max_plans", "max_graph_depth", "max_json_depth", "max_json_size",
                               "max_body")) ||
        !read_limits(ctx, options, &engine->env.limits) ||
        !read_count(ctx, options, "threads", MAX_THREADS, &threads) ||
        !json_read_text(ctx, options, "", "models", &folder) ||
        (folder && !open_folder(ctx, engine, folder)))
        return false;
    engine->team = threads > 1 ? thread_pool_start(threads) : NULL;
    return threads == 1 || engine->team || fail_no_memory(ctx);
}

opserve_engine *engine_open(api_ctx *api, byte_span options)
{
    json_document document;
    if (!json_document_read(api, options, 1, &document))
        return NULL;
    opserve_engine *engine = malloc(sizeof *engine);
    if (!engine) {
        fail_no_memory(&api->op);
        return NULL;
    }
    *engine = (opserve_engine){*default_env()};
    arena_init(&engine->memory, NULL, SIZE_MAX);
    if (follow_options(&api->op, document.root, engine))
        return engine;
    opserve_engine_close(engine);
    return NULL;
}

void opserve_engine_close(opserve_engine *engine)
{
    if (!engine)
        return;
    thread_pool_stop(engine->team);
    store_close(engine->env.models);
    arena_release(&engine->memory);
    free(engine);
}

static bool read_model(op_ctx *own, const char *path, byte_span bytes, model *m)
{
    if (path) {
        const char *slash = strrchr(path, '/');
        m->name = ctx_printf(own, "%s", slash ? slash + 1 : path);
        return m->name && read_model_file(own, path, &m->graph);
    }
    m->name = "(in memory)";
    const char *copy = ctx_copy(own, bytes.bytes, bytes.size);
    return copy && graph_read(own, copy, bytes.size, NULL, &m->graph);
}

opserve_model *model_open(api_ctx *api, const char *path, byte_span bytes)
{
    opserve_model *opened = malloc(sizeof *opened);
    if (!opened) {
        fail_no_memory(&api->op);
        return NULL;
    }
    *opened = (opserve_model){.env = {api->env->limits, api->env->isa},
                              .plans = {PTHREAD_MUTEX_INITIALIZER}};
    arena_init(&opened->memory, NULL, opened->env.limits.max_request_memory);
    op_ctx own = api->op;
    own.arena = &opened->memory;
    opened->model.plans = plan_cache_new(&opened->plans, &opened->env);
    if ((opened->model.plans || fail_no_memory(&own)) &&
        read_model(&own, path, bytes, &opened->model))
        return opened;
    api->op.error = own.error;
    opserve_model_close(opened);
    return NULL;
}

void opserve_model_close(opserve_model *opened)
{
    if (!opened)
        return;
    plan_cache_free(opened->model.plans);
    arena_release(&opened->memory);
    free(opened);
}
