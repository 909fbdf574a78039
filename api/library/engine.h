/* What calls from within a program share: threads, limits, and models that are kept open. */
#pragma once

#include "api/library/opserve.h"
#include "api/models/model.h"
#include "api/models/plan_cache.h"

struct opserve_engine {
    api_env env;
    thread_team *team; /* NULL to work alone */
    arena memory;      /* for what the store of `env` points to */
};

struct opserve_model {
    model model;
    api_env env;
    arena memory;
    plan_shelf plans;
};

/* Those of an engine without options. */
const api_env *default_env(void);

/* `options` is a JSON object. NULL on failure. */
opserve_engine *engine_open(api_ctx *api, byte_span options);

/* Reads the file at `path` or, if that is NULL, a copy of `bytes`. NULL on failure. */
opserve_model *model_open(api_ctx *api, const char *path, byte_span bytes);
