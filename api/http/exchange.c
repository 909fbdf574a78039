#include "api/http/exchange.h"

#include <stdlib.h>
#include <string.h>

bool request_split(op_ctx *ctx, const http_request *request, byte_span *json, byte_span *binary)
{
    const char *header = request_header(request, JSON_LENGTH_HEADER);
    size_t length = header ? strtoull(header, NULL, 10) : request->body.size;
    if (header && (!*header || header[strspn(header, "0123456789")] || length > request->body.size))
        return fail(ctx, ERR_MALFORMED, "",
                    JSON_LENGTH_HEADER " is %s; give the length of the JSON, which is at most the "
                                       "body's %zu bytes",
                    quoted(header).text, request->body.size);
    *json = (byte_span){request->body.bytes, length};
    *binary =
        (byte_span){length > 0 ? json->bytes + length : json->bytes, request->body.size - length};
    return true;
}

bool request_case(api_ctx *api, const http_request *request, api_case *c)
{
    byte_span json, binary;
    return request_split(&api->op, request, &json, &binary) && case_parse(api, json, binary, c);
}

void response_header(http_response *response, const char *name, const char *value)
{
    if (value && response->header_count < MAX_RESPONSE_HEADERS)
        response->headers[response->header_count++] = (http_header){name, value};
}

void respond_bytes(http_response *response, const char *content_type, byte_span bytes)
{
    response->content_type = content_type;
    response->single_part = bytes;
    response->parts = &response->single_part;
    response->part_count = 1;
    response->size = bytes.size;
}

void respond_chain(http_response *response, const char *content_type, const byte_chain *chain)
{
    response->content_type = content_type;
    response->parts = chain->parts;
    response->part_count = chain->count;
    response->size = chain->size;
}

bool respond_reply(http_response *response, api_reply *reply)
{
    byte_chain out = {reply->ctx};
    size_t json_size;
    if (!reply_write(reply, false, &out, &json_size))
        return false;
    respond_chain(response, reply->is_binary ? "application/octet-stream" : "application/json",
                  &out);
    if (reply->is_binary)
        response_header(response, JSON_LENGTH_HEADER, ctx_printf(reply->ctx, "%zu", json_size));
    response->subject = reply->subject;
    return true;
}
