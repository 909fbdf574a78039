/* The outputs of a run, as an inference response of the Open Inference Protocol. */
#pragma once

#include "api/codecs/reply.h"
#include "api/inference/request.h"

/* `reply` starts as (api_reply){ctx}. It becomes binary if any output is. */
bool inference_response(const served_model *model, const inference_request *request,
                        const api_reply *run, api_reply *reply);
