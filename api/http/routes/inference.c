/* POST /v2/models/NAME/infer. See docs/inference-protocol.md. */
#include <string.h>

#include "api/http/exchange.h"
#include "api/inference/response.h"
#include "api/inference/statistics.h"
#include "api/verb.h"

static bool answer(api_ctx *api, const http_request *http, const served_model *model,
                   http_response *response, inference_times *times)
{
    inference_message message = {.parameters = request_header(http, PARAMETERS_HEADER)};
    inference_request request;
    if (!request_split(&api->op, http, &message.json, &message.binary))
        return false;
    message.is_raw = message.json.size == 0 && request_header(http, JSON_LENGTH_HEADER);
    if (!inference_request_read(api, model, &message, &request))
        return false;
    times->decoded = statistics_clock();
    api_reply run = {&api->op}, reply = {&api->op};
    if (!verb_answer(api, verb_find("run"), &request.c, &run))
        return false;
    times->computed = statistics_clock();
    return inference_response(model, &request, &run, &reply) && respond_reply(response, &reply) &&
           response_compress(api, http, response);
}

/* An error lies where the case would have it; an attribute is a parameter here. */
static void relocate(op_error *error)
{
    const char *from = "/attributes/", *to = "/parameters/";
    if (strncmp(error->where, from, strlen(from)) == 0)
        memcpy(error->where, to, strlen(from)); /* they are equally long */
}

static bool infer(api_ctx *api, const http_request *http, const char *path, http_response *response)
{
    served_model model;
    if (!served_find(api, path, &model) || !(model.op || http_leave_loop(api)))
        return false;
    response->subject = model.subject;
    inference_times times = {statistics_clock()};
    bool is_answered = answer(api, http, &model, response, &times);
    times.ended = statistics_clock();
    /* The server tries a request again, with more room, after either of these. */
    error_code code = api->op.error.code;
    if (is_answered || (code != ERR_TOO_LARGE && code != ERR_DEADLINE))
        statistics_record(model.subject, is_answered, &times);
    if (!is_answered)
        relocate(&api->op.error);
    return is_answered;
}

const http_route routes_inference[] = {
    {"POST", "/v2/models/*/infer", infer, .is_quick = true},
    {0},
};
