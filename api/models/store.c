#include "api/models/store.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/models/file.h"
#include "api/models/folder.h"
#include "api/models/plan_cache.h"

/* The store and each request that uses the model hold one reference. */
typedef struct {
    model model;
    arena memory;
    atomic_size_t references;
} loaded_model;

/* Entries are never removed, so a name outlives every request and can label metrics. */
typedef struct entry {
    struct entry *next;
    loaded_model *loaded;
    char reason[sizeof((op_error){0}.message)]; /* why there is none */
    char name[];
} entry;

struct model_store {
    pthread_mutex_t lock;    /* guards the entries, briefly */
    pthread_mutex_t loading; /* one load at a time, which bounds the memory in passing */
    plan_shelf plans;
    entry *first;
    const api_env *env;
    const char *folder;
    bool allows_control;
};

static void drop(void *object)
{
    loaded_model *loaded = object;
    if (!loaded || atomic_fetch_sub(&loaded->references, 1) > 1)
        return;
    plan_cache_free(loaded->model.plans);
    arena_release(&loaded->memory);
    free(loaded);
}

static entry **place_of(model_store *store, const char *name)
{
    entry **link = &store->first;
    while (*link && strcmp((*link)->name, name) < 0)
        link = &(*link)->next;
    return link;
}

static entry *find(model_store *store, const char *name)
{
    entry *e = *place_of(store, name);
    return e && strcmp(e->name, name) == 0 ? e : NULL;
}

static entry *find_or_add(model_store *store, const char *name)
{
    pthread_mutex_lock(&store->lock);
    entry *e = find(store, name);
    if (!e && (e = calloc(1, sizeof *e + strlen(name) + 1))) {
        entry **link = place_of(store, name);
        memcpy(e->name, name, strlen(name) + 1);
        snprintf(e->reason, sizeof e->reason, "it is loading");
        e->next = *link;
        *link = e;
    }
    pthread_mutex_unlock(&store->lock);
    return e;
}

/* A model that cannot run still loads, so that it can be inspected. */
static bool note_refusal(op_ctx *ctx, model *m)
{
    if (!graph_check_runnable(ctx, &m->graph))
        m->refusal = ctx_copy(ctx, &ctx->error, sizeof ctx->error);
    return ctx_check_memory(ctx);
}

static loaded_model *read_loaded(op_ctx *ctx, model_store *store, const model_file *file,
                                 const entry *e)
{
    if (file->problem) {
        error_set(ctx, ERR_MODEL, "/model", NULL, "%s", file->problem);
        return NULL;
    }
    if (file->rival) {
        error_set(ctx, ERR_MODEL, "/model", NULL,
                  "%s and another entry of the folder have one name; "
                  "rename either",
                  quoted(file->rival).text);
        return NULL;
    }
    loaded_model *loaded = calloc(1, sizeof *loaded);
    if (!loaded) {
        fail_no_memory(ctx);
        return NULL;
    }
    const api_env *env = store->env;
    atomic_init(&loaded->references, 1);
    arena_init(&loaded->memory, env->model_memory, env->limits.max_request_memory);
    op_ctx own = {
        .arena = &loaded->memory, .isa = env->isa, .depth_limit = env->limits.max_graph_depth};
    model *m = &loaded->model;
    *m = (model){e->name, ctx_string(&own, file->version, strlen(file->version)),
                 .plans = plan_cache_new(&store->plans, env)};
    if ((m->plans || fail_no_memory(&own)) && m->version &&
        (env->maps_models ? map_model_file : read_model_file)(&own, file->path, &m->graph) &&
        note_refusal(&own, m))
        return loaded;
    if (own.error.code == ERR_OVERLOADED) {
        error_set(&own, ERR_OVERLOADED, "", NULL,
                  "it does not fit in the memory that is free; serve fewer models");
        error_name_limit(&own, "max_memory");
    }
    ctx->error = own.error;
    drop(loaded);
    return NULL;
}

static bool load(op_ctx *ctx, model_store *store, const model_file *file)
{
    entry *e = find_or_add(store, file->name);
    if (!e)
        return fail_no_memory(ctx);
    loaded_model *loaded = read_loaded(ctx, store, file, e), *old = NULL;
    pthread_mutex_lock(&store->lock);
    if (loaded) {
        old = e->loaded;
        e->loaded = loaded;
    } else {
        memcpy(e->reason, error_with_flag(&ctx->error).message, sizeof e->reason);
    }
    pthread_mutex_unlock(&store->lock);
    drop(old);
    return loaded != NULL;
}

model_store *store_open(op_ctx *ctx, const api_env *env, const char *folder, bool allows_control,
                        void (*report)(const char *name, const char *problem))
{
    model_file *files;
    if (!scan_models(ctx, folder, &files))
        return NULL;
    model_store *store = malloc(sizeof *store);
    if (!store) {
        fail_no_memory(ctx);
        return NULL;
    }
    *store = (model_store){PTHREAD_MUTEX_INITIALIZER,
                           PTHREAD_MUTEX_INITIALIZER,
                           {PTHREAD_MUTEX_INITIALIZER},
                           NULL,
                           env,
                           folder,
                           allows_control};
    for (; files; files = files->next)
        if (!load(ctx, store, files) ||
            !model_check_runnable(ctx, &find(store, files->name)->loaded->model))
            report(files->name, error_with_flag(&ctx->error).message);
    return store;
}

void store_close(model_store *store)
{
    for (entry *e = store ? store->first : NULL, *next; e; e = next) {
        next = e->next;
        drop(e->loaded);
        free(e);
    }
    free(store);
}

static model_status status_of(op_ctx *ctx, const entry *e)
{
    if (!e->loaded)
        return (model_status){e->name, "1", ctx_printf(ctx, "%s", e->reason)};
    const model *m = &e->loaded->model;
    return (model_status){e->name, ctx_printf(ctx, "%s", m->version),
                          m->refusal ? ctx_printf(ctx, "%s", m->refusal->message) : NULL,
                          .is_loaded = true};
}

bool store_list(api_ctx *api, model_status **list, size_t *count)
{
    model_store *store = api->env->models;
    op_ctx *ctx = &api->op;
    *list = NULL;
    *count = 0;
    if (!store)
        return true;
    pthread_mutex_lock(&store->lock);
    size_t room = 0;
    for (const entry *e = store->first; e; e = e->next)
        room++;
    *list = ctx_alloc(ctx, room, sizeof **list);
    for (const entry *e = store->first; e && *list; e = e->next)
        (*list)[(*count)++] = status_of(ctx, e);
    pthread_mutex_unlock(&store->lock);
    return ctx_check_memory(ctx);
}

bool store_evict_plan(model_store *store)
{
    return plan_shelf_evict(&store->plans);
}

static bool refuse_unknown(api_ctx *api, const char *name)
{
    return fail(&api->op, ERR_NOT_FOUND, "/model", "there is no model %s; %s", quoted(name).text,
                api->env->models ? "/api/v1/models lists them"
                                 : "give its file as the part `model`, or serve it with --models");
}

model *store_acquire(api_ctx *api, const char *name)
{
    model_store *store = api->env->models;
    loaded_model *loaded = NULL;
    if (!store) {
        refuse_unknown(api, name);
        return NULL;
    }
    pthread_mutex_lock(&store->lock);
    const entry *e = find(store, name);
    if (e && (loaded = e->loaded))
        atomic_fetch_add(&loaded->references, 1);
    else if (e)
        error_set(&api->op, ERR_MODEL, "/model", NULL, "the model %s is not ready: %s",
                  quoted(name).text, e->reason);
    else
        refuse_unknown(api, name);
    pthread_mutex_unlock(&store->lock);
    if (!loaded)
        return NULL;
    arena_on_release(api->op.arena, drop, loaded);
    return ctx_check_memory(&api->op) ? &loaded->model : NULL;
}

static bool check_control(api_ctx *api)
{
    return (api->env->models && api->env->models->allows_control) ||
           fail(&api->op, ERR_UNSUPPORTED, "",
                "loading and unloading are off; serve with --models and --allow-model-control");
}

/* The name is only ever compared with what the folder holds, never joined to a path. */
bool store_load(api_ctx *api, const char *name)
{
    model_store *store = api->env->models;
    model_file *file;
    if (!check_control(api) || !scan_models(&api->op, store->folder, &file))
        return false;
    while (file && strcmp(file->name, name) != 0)
        file = file->next;
    if (!file)
        return refuse_unknown(api, name);
    pthread_mutex_lock(&store->loading);
    bool is_loaded = load(&api->op, store, file);
    pthread_mutex_unlock(&store->loading);
    return is_loaded;
}

bool store_unload(api_ctx *api, const char *name)
{
    model_store *store = api->env->models;
    if (!check_control(api))
        return false;
    pthread_mutex_lock(&store->lock);
    entry *e = find(store, name);
    loaded_model *old = e ? e->loaded : NULL;
    if (e) {
        e->loaded = NULL;
        snprintf(e->reason, sizeof e->reason, "unloaded");
    }
    pthread_mutex_unlock(&store->lock);
    drop(old);
    return e || refuse_unknown(api, name);
}
