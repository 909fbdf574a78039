#include "api/http/http.h"

#include <string.h>

#include "api/http/exchange.h"
#include "ops/core/phrase.h"

#define ENTRY(file) extern const http_route routes_##file[];
#include "generated/routes.inc"
#undef ENTRY

static const http_route *const files[] = {
#define ENTRY(file) routes_##file,
#include "generated/routes.inc"
#undef ENTRY
};

/* Together these keep the loop's share of a request near the 50 microseconds of a hand-off. */
enum { QUICK_BODY = 4096, QUICK_WORK = 2048, QUICK_MEMORY = 256 << 10 };

static bool matches(const char *pattern, const char *path, byte_span *wildcard)
{
    while (*pattern && *pattern != '*' && *pattern == *path) {
        pattern++;
        path++;
    }
    *wildcard = (byte_span){path, 0};
    if (*pattern != '*')
        return *pattern == *path;
    size_t suffix = strlen(pattern + 1), rest = strlen(path);
    wildcard->size = rest - suffix;
    return rest > suffix && strcmp(path + rest - suffix, pattern + 1) == 0;
}

static bool serves(const http_route *route, const char *method)
{
    return strcmp(route->method, strcmp(method, "HEAD") == 0 ? "GET" : method) == 0;
}

/* Most requests name a route in full, and strcmp finds that one soonest. */
static const http_route *find_exact_route(const char *method, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(files); i++)
        for (const http_route *route = files[i]; route->pattern; route++)
            if (route->method[0] == method[0] && strcmp(route->pattern, path) == 0 &&
                !strchr(path, '*') && serves(route, method))
                return route;
    return NULL;
}

/* The best route for the path; it serves another method only if no route of its pattern serves. */
static const http_route *find_route(const char *method, const char *path, byte_span *wildcard)
{
    const http_route *best = find_exact_route(method, path);
    if (best) {
        *wildcard = (byte_span){path, 0};
        return best;
    }
    size_t best_rank = 0;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        for (const http_route *route = files[i]; route->pattern; route++) {
            byte_span matched;
            if (!matches(route->pattern, path, &matched))
                continue;
            size_t rank = 2 * strlen(route->pattern) + serves(route, method);
            if (rank > best_rank) {
                best = route;
                best_rank = rank;
                *wildcard = matched;
            }
        }
    }
    return best;
}

bool http_is_public(const char *method, const char *path)
{
    byte_span wildcard;
    const http_route *route = find_route(method, path, &wildcard);
    return route && route->is_public;
}

const char *http_route_pattern(const char *method, const char *path)
{
    byte_span wildcard;
    const http_route *route = find_route(method, path, &wildcard);
    return route ? route->pattern : NULL;
}

static bool dispatch(api_ctx *api, const http_request *request, http_response *response)
{
    op_ctx *ctx = &api->op;
    byte_span wildcard;
    const http_route *route = find_route(request->method, request->path, &wildcard);
    if (!route)
        return fail(ctx, ERR_NOT_FOUND, "",
                    "there is nothing at %s; /openapi.json lists the routes",
                    quoted(request->path).text);
    response->route = route->pattern;
    if (!serves(route, request->method)) {
        response_refuse_as(response, STATUS_WRONG_METHOD, "Allow", route->method);
        return fail(ctx, ERR_METHOD, "", "%s does not take %s; use %s", quoted(request->path).text,
                    quoted(request->method).text, route->method);
    }
    if (!route->is_quick && !http_leave_loop(api))
        return false;
    const char *text = ctx_string(ctx, wildcard.bytes, wildcard.size);
    http_request plain = *request;
    return text && request_inflate(api, &plain, response) &&
           route->handle(api, &plain, text, response);
}

void http_handle(api_ctx *api, const http_request *request, http_response *response)
{
    memset(response, 0, offsetof(http_response, error_text));
    response->status = STATUS_OK;
    bool is_answered = dispatch(api, request, response);
    /* Whatever a handler made of these failures, its result may be incomplete. */
    bool is_cut_short = !ctx_check_time(&api->op) || !ctx_check_memory(&api->op);
    if (is_answered && !is_cut_short)
        return;
    const char *route = response->route, *subject = response->subject;
    unsigned own_status = is_cut_short ? STATUS_OK : response->status;
    http_header own_header = response->headers[0];
    http_refuse(&api->op.error, request->path, response);
    if (own_status != STATUS_OK) {
        response->status = own_status;
        response_header(response, own_header.name, own_header.value);
    }
    response->route = route;
    response->subject = subject;
}

bool http_leave_loop(api_ctx *api)
{
    /* An allowance of work suits only handlers that stop at the first refusal. */
    api->op.work_limit = (double)api->env->limits.max_work;
    return !api->is_on_loop || fail(&api->op, ERR_TOO_LARGE, "", "this request needs a worker");
}

bool http_handle_within(api_ctx *api, const http_request *request, http_allowance allowance,
                        http_response *response)
{
    arena *memory = api->op.arena, before = *memory;
    api_ctx trial = *api;
    if (trial.op.work_limit == 0 || trial.op.work_limit > allowance.work)
        trial.op.work_limit = allowance.work;
    if (memory->limit - memory->top.reserved > allowance.memory)
        memory->limit = memory->top.reserved + allowance.memory;
    http_handle(&trial, request, response);
    memory->limit = before.limit;
    if (response->error != ERR_TOO_LARGE && response->error != ERR_DEADLINE)
        return true;
    arena_rewind(memory, before.top);
    *memory = before;
    response->subject = NULL;
    return false;
}

bool http_handle_if_quick(api_ctx *api, const http_request *request, http_response *response)
{
    api_ctx quick = *api;
    quick.is_on_loop = true;
    quick.op.team = NULL;
    return request->body.size <= QUICK_BODY &&
           http_handle_within(&quick, request, (http_allowance){QUICK_WORK, QUICK_MEMORY},
                              response);
}
