/* A suite of a model's own layers: each node with its attributes, weights and quantization, on the
 * values that it reads in one run of the model. */
#pragma once

#include "api/case/suite.h"
#include "api/models/call.h"
#include "server/options.h"

typedef struct {
    model_call call;
    size_t *nodes;
} layer_suite;

/* Whether the first word or the second names a model's file. */
bool names_a_model(cli_operands words);

/* `words` are an operator, which may be left out, the model, and its inputs. Those that are not
 * given are drawn from the request's seed. The request's count, which is the most that are wanted,
 * becomes the number of layers. */
bool layer_suite_open(api_ctx *api, cli_operands words, suite_request *request, layer_suite *suite);

/* As suite_request_next, and it makes the layer's operator the request's. */
bool layer_suite_next(op_ctx *ctx, const layer_suite *suite, suite_request *request,
                      generated_case *c, const char **id);
