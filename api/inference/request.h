/* An inference request of the Open Inference Protocol, as a case. */
#pragma once

#include "api/case/case.h"
#include "api/inference/served.h"

#define PARAMETERS_HEADER "Opserve-Parameters"

typedef struct {
    api_case c;
    json_t *id;            /* may be NULL */
    const json_t *outputs; /* objects with a name; NULL or empty for all */
    bool prefers_binary;   /* unless an output says otherwise */
} inference_request;

typedef struct {
    byte_span json, binary;
    bool is_raw;            /* `binary` is the one input, and there is no JSON */
    const char *parameters; /* the text of PARAMETERS_HEADER, or NULL */
} inference_message;

bool inference_request_read(api_ctx *api, const served_model *model,
                            const inference_message *message, inference_request *request);
