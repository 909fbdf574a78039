#include "api/reports/operators.h"
#include "api/http/exchange.h"

static bool list(api_ctx *api, const http_request *request, const char *wildcard,
                 http_response *response)
{
    api_reply reply = {&api->op};
    describe_operators(&reply);
    return respond_reply(response, &reply);
}

static bool describe(api_ctx *api, const http_request *request, const char *name,
                     http_response *response)
{
    api_reply reply = {&api->op};
    return describe_operator(name, &reply) && respond_reply(response, &reply);
}

const http_route routes_operators[] = {
    {"GET", "/api/v1/ops", list},
    {"GET", "/api/v1/ops/*", describe},
    {0},
};
