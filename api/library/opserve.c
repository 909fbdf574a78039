#include "api/codecs/span.h"
#include "api/library/public_call.h"
#include "api/library/result.h"

const char *opserve_version(void)
{
    return OPSERVE_VERSION;
}

static const opserve_result *leave_with(visit *v, const opserve_result *result)
{
    arena_release(&v->memory);
    visit_end(v);
    return result;
}

const opserve_result *opserve_ask(const char *verb, const opserve_call *c)
{
    visit v;
    if (!visit_begin(&v, c ? c->engine : NULL))
        return leave_with(&v, result_of_error(&v));
    if (c && c->should_stop)
        visit_allow_stopping(&v, c->should_stop, c->stop_argument);
    local_request request;
    api_reply reply = {&v.api.op};
    const bool is_answered =
        read_public_call(&v.api, verb, c, &request) && local_answer(&v.api, &request, &reply);
    return leave_with(&v, is_answered ? result_of_reply(&v, &reply, c) : result_of_error(&v));
}

const opserve_result *opserve_run(const opserve_call *c)
{
    return opserve_ask("run", c);
}

const opserve_result *opserve_compare(const opserve_call *c)
{
    return opserve_ask("compare", c);
}

const opserve_result *opserve_trace(const opserve_call *c)
{
    return opserve_ask("trace", c);
}

static bool check_given(visit *v, const void *argument, const char *name)
{
    return argument || fail(&v->api.op, ERR_MALFORMED, "", "%s is NULL; give it", name);
}

static const opserve_result *open_model(const opserve_engine *engine, const char *path,
                                        byte_span bytes, opserve_model **opened)
{
    visit v;
    if (opened)
        *opened = NULL;
    if (!visit_begin(&v, engine) || !check_given(&v, opened, "the place for the model") ||
        !check_given(&v, path ? path : bytes.bytes, "the model's file"))
        return leave_with(&v, result_of_error(&v));
    *opened = model_open(&v.api, path, bytes);
    return leave_with(&v, *opened ? result_of_success() : result_of_error(&v));
}

const opserve_result *opserve_model_open(opserve_engine *engine, const char *path,
                                         opserve_model **opened)
{
    return open_model(engine, path, (byte_span){0}, opened);
}

const opserve_result *opserve_model_read(opserve_engine *engine, const void *bytes, size_t size,
                                         opserve_model **opened)
{
    return open_model(engine, NULL, (byte_span){bytes, size}, opened);
}

const opserve_result *opserve_engine_open(const char *json, opserve_engine **engine)
{
    visit v;
    if (engine)
        *engine = NULL;
    if (!visit_begin(&v, NULL) || !check_given(&v, engine, "the place for the engine"))
        return leave_with(&v, result_of_error(&v));
    *engine = engine_open(&v.api, span_of(json ? json : "{}"));
    return leave_with(&v, *engine ? result_of_success() : result_of_error(&v));
}
