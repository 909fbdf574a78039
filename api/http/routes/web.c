/* The web page's files, and the manual. They hold nothing of this server's, so they are public. */
#include "api/http/exchange.h"
#include "api/web_files.h"

/* Trusted Types with no policy: the browser refuses to turn any string into markup or script. */
static const char policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

static bool serve_file(api_ctx *api, const http_request *request, const char *name,
                       http_response *response)
{
    const web_file *file = web_file_find(name);
    if (!file)
        return fail(&api->op, ERR_NOT_FOUND, "", "the web page has no file %s", quoted(name).text);
    response_header(response, "Content-Security-Policy", policy);
    response_header(response, "X-Content-Type-Options", "nosniff");
    response_header(response, "Referrer-Policy", "no-referrer");
    response_header(response, "Cache-Control", "no-cache");
    respond_bytes(response, file->media_type, file->bytes);
    return true;
}

static bool serve_page(api_ctx *api, const http_request *request, const char *wildcard,
                       http_response *response)
{
    return serve_file(api, request, "index.html", response);
}

const http_route routes_web[] = {
    {"GET", "/", serve_page, .is_public = true, .is_quick = true},
    {"GET", "/web/*", serve_file, .is_public = true, .is_quick = true},
    {0},
};
