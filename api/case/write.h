/* The parts of a case as JSON. */
#pragma once

#include "api/codecs/reply.h"
#include "ops/core/schema.h"

json_t *arithmetic_json(const op_arithmetic *arithmetic);
json_t *tolerance_json(const op_tolerance *tolerance);

/* `def` may be NULL; with it, an FP32 attribute is written as briefly as FP32 allows. */
json_t *attribute_json(api_reply *reply, const attr_def *def, const attr_value *value);

/* A case that stands alone: the call, with the node's outputs and the operator's tolerance. */
json_t *case_json(api_reply *reply, const op_call *call, const op_node *node);

/* The start of a verb's reply: op, arithmetic, the opset if there is one, and the case's id. */
void reply_about(api_reply *reply, const json_t *case_root, const op_node *node);

/* Adds "outputs", and offers the tensors to the file formats. */
void reply_outputs(api_reply *reply, const tensor *outputs, size_t count);
