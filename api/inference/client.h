/* The client's side of the Open Inference Protocol, without sockets: a run as a request, and the
 * reply as tensors. */
#pragma once

#include "api/case/tensor.h"
#include "ops/verify/run.h"

/* Whether a server's metadata, the reply to GET /v2, offers the binary extension. */
bool inference_offers_binary(api_ctx *api, byte_span metadata);

/* Attributes and quantization go as parameters, under the names that opserve's own /v2 takes. */
bool inference_write_request(const op_run *run, bool is_binary, byte_chain *out, size_t *json_size);

/* Fills one of `outputs` for each of the run's: by name, or else by position. */
bool inference_read_reply(api_ctx *api, byte_span json, byte_span binary, const op_run *run,
                          case_tensor *outputs);

/* The "error" of a refusal, or else its text. */
phrase inference_refusal(api_ctx *api, byte_span body);
