#include "api/models/plan_cache.h"

#include <stdlib.h>

#include "ops/graph/rewrite.h"
#include "ops/runtime/habits.h"

struct plan_cache {
    plan_shelf *shelf;
    /* Held while a plan is made or added to, so that a burst of requests does that once. It guards
     * the packed weights and the plans' arenas. */
    pthread_mutex_t planning;
    size_t plan_count; /* of those that exist or are being made; the shelf's lock guards it */
    arena packed_memory;
    packings packed;
};

typedef struct cached_plan {
    struct cached_plan *older; /* the shelf's lock guards these three */
    size_t requests;           /* that hold it */
    bool is_on_shelf;
    plan_cache *cache;
    arena memory;
    const op_arithmetic *arithmetics;
    const bool *exposed; /* may be NULL */
    const graph_plan *plan;
} cached_plan;

plan_cache *plan_cache_new(plan_shelf *shelf, const api_env *env)
{
    plan_cache *cache = malloc(sizeof *cache);
    if (!cache)
        return NULL;
    *cache = (plan_cache){shelf, PTHREAD_MUTEX_INITIALIZER, .packed = {&cache->packed_memory}};
    arena_init(&cache->packed_memory, env->model_memory, env->limits.max_request_memory);
    return cache;
}

/* Frees the plan if neither the shelf nor a request has it. It takes the shelf's lock as held, and
 * lets go of it first, since giving memory back takes milliseconds. */
static void unlock_and_free_if_unused(plan_shelf *shelf, cached_plan *cached)
{
    bool is_unused = cached && !cached->is_on_shelf && cached->requests == 0;
    arena packed_memory = {0};
    if (is_unused && --cached->cache->plan_count == 0) {
        plan_cache *cache = cached->cache;
        packed_memory = cache->packed_memory;
        arena_init(&cache->packed_memory, packed_memory.source, packed_memory.limit);
        cache->packed = (packings){&cache->packed_memory};
    }
    pthread_mutex_unlock(&shelf->lock);
    if (!is_unused)
        return;
    arena_release(&cached->memory);
    arena_release(&packed_memory);
    free(cached);
}

/* The shelf's lock is held. `link` may be NULL. */
static cached_plan *take_off_shelf(cached_plan **link)
{
    cached_plan *taken = link ? *link : NULL;
    if (taken) {
        *link = taken->older;
        taken->is_on_shelf = false;
    }
    return taken;
}

static void put_on_shelf(plan_shelf *shelf, cached_plan *cached)
{
    cached->older = shelf->newest;
    cached->is_on_shelf = true;
    shelf->newest = cached;
}

/* Takes a model's oldest plan off the shelf if it has more than `most` there. */
static bool evict_surplus(plan_cache *cache, size_t most)
{
    pthread_mutex_lock(&cache->shelf->lock);
    cached_plan **oldest = NULL;
    size_t count = 0;
    for (cached_plan **link = &cache->shelf->newest; *link; link = &(*link)->older) {
        if ((*link)->cache == cache) {
            oldest = link;
            count++;
        }
    }
    unlock_and_free_if_unused(cache->shelf, take_off_shelf(count > most ? oldest : NULL));
    return count > most;
}

bool plan_shelf_evict(plan_shelf *shelf)
{
    pthread_mutex_lock(&shelf->lock);
    cached_plan **oldest = NULL;
    for (cached_plan **link = &shelf->newest; *link; link = &(*link)->older)
        oldest = (*link)->requests == 0 ? link : oldest;
    unlock_and_free_if_unused(shelf, take_off_shelf(oldest));
    return oldest != NULL;
}

void plan_cache_free(plan_cache *cache)
{
    while (cache && evict_surplus(cache, 0))
        continue;
    free(cache);
}

static void let_go(void *object)
{
    cached_plan *cached = object;
    plan_shelf *shelf = cached->cache->shelf;
    pthread_mutex_lock(&shelf->lock);
    cached->requests--;
    unlock_and_free_if_unused(shelf, cached);
}

static bool is_exposed(const bool *exposed, size_t t)
{
    return exposed && exposed[t];
}

static bool serves(const cached_plan *cached, const plan_request *request)
{
    const graph_plan *plan = cached->plan;
    const graph *g = plan->graph;
    for (size_t i = 0; i < g->input_count; i++)
        if (!shape_equal(&plan->tensors[g->inputs[i]].shape, &request->inputs[i].shape))
            return false;
    for (size_t i = 0; i < g->module->node_count; i++)
        if (!arithmetic_equal(&cached->arithmetics[i], &request->arithmetics[i]))
            return false;
    bool rewrites = any_rewrites(request->arithmetics, g->module->node_count);
    for (size_t t = 0; t < g->tensor_count; t++)
        if ((request->wanted[t] && !plan->wanted[t]) ||
            (rewrites && is_exposed(request->exposed, t) != is_exposed(cached->exposed, t)))
            return false;
    return true;
}

/* The caller must let go of what it finds. */
static cached_plan *find(plan_cache *cache, const plan_request *request)
{
    pthread_mutex_lock(&cache->shelf->lock);
    cached_plan **link = &cache->shelf->newest;
    while (*link && ((*link)->cache != cache || !serves(*link, request)))
        link = &(*link)->older;
    cached_plan *found = take_off_shelf(link);
    if (found) {
        put_on_shelf(cache->shelf, found);
        found->requests++;
    }
    pthread_mutex_unlock(&cache->shelf->lock);
    return found;
}

static bool compile(api_ctx *api, cached_plan *cached, const graph *g, const plan_request *request)
{
    op_ctx own = api->op;
    own.arena = &cached->memory;
    own.work_limit = (double)api->env->limits.max_work; /* the plan outlasts this request */
    plan_request shared = *request;
    shared.model_packings = &cached->cache->packed;
    shared.lock = &cached->cache->planning;
    cached->arithmetics = arithmetics_copy(&own, request->arithmetics, g->module->node_count);
    shared.arithmetics = cached->arithmetics;
    if (request->exposed)
        cached->exposed = ctx_copy(&own, request->exposed, g->tensor_count * sizeof(bool));
    cached->plan = ctx_check_memory(&own) ? graph_compile(&own, g, &shared) : NULL;
    if (!cached->plan)
        api->op.error = own.error;
    return cached->plan != NULL;
}

/* `planning` is held. The caller must let go of what it makes. */
static cached_plan *make(api_ctx *api, plan_cache *cache, const graph *g,
                         const plan_request *request)
{
    cached_plan *cached = malloc(sizeof *cached);
    if (!cached) {
        fail_no_memory(&api->op);
        return NULL;
    }
    *cached = (cached_plan){.requests = 1, .cache = cache};
    arena_init(&cached->memory, api->env->model_memory, api->env->limits.max_request_memory);
    pthread_mutex_lock(&cache->shelf->lock);
    cache->plan_count++;
    pthread_mutex_unlock(&cache->shelf->lock);
    if (!compile(api, cached, g, request)) {
        let_go(cached);
        return NULL;
    }
    pthread_mutex_lock(&cache->shelf->lock);
    put_on_shelf(cache->shelf, cached);
    pthread_mutex_unlock(&cache->shelf->lock);
    evict_surplus(cache, api->env->limits.max_plans);
    return cached;
}

const graph_plan *plan_cache_get(api_ctx *api, plan_cache *cache, const graph *g,
                                 const plan_request *request)
{
    cached_plan *cached = find(cache, request);
    if (!cached) {
        pthread_mutex_lock(&cache->planning);
        cached = find(cache, request);
        cached = cached ? cached : make(api, cache, g, request);
        pthread_mutex_unlock(&cache->planning);
    }
    if (!cached)
        return NULL;
    arena_on_release(api->op.arena, let_go, cached);
    return ctx_check_memory(&api->op) ? cached->plan : NULL;
}
