#include "api/http/exchange.h"

static const unsigned char document[] = {
#include "generated/openapi.inc"
};

static bool describe(api_ctx *api, const http_request *request, const char *wildcard,
                     http_response *response)
{
    respond_bytes(response, "application/json",
                  (byte_span){(const char *)document, sizeof document});
    return true;
}

const http_route routes_openapi[] = {
    {"GET", "/openapi.json", describe, .is_quick = true},
    {0},
};
