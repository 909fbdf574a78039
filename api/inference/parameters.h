/* Values as the parameters of the Open Inference Protocol, which may be no lists. */
#pragma once

#include "api/context.h"

/* The string "1,2". */
json_t *list_parameter(op_ctx *ctx, dtype type, const void *values, size_t count);

/* That, or the number if there is just one. */
json_t *numbers_parameter(op_ctx *ctx, dtype type, const void *values, size_t count);

/* Sets NAME.`key`. */
void set_tensor_parameter(op_ctx *ctx, json_t *parameters, const tensor *t, const char *key,
                          json_t *value);

/* Sets NAME.scale, NAME.zero_point and NAME.axis, each if the tensor has it. */
void set_quantization_parameters(op_ctx *ctx, json_t *parameters, const tensor *t);
