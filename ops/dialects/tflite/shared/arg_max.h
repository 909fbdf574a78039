/* The parts of ARG_MAX, as TensorFlow Lite and ONE share them. A macro holds fields of op_def. */
#pragma once

#include "ops/dialects/tflite/shared/layout.h"
#include "ops/families/reduce.h"

typedef struct {
    int output_type;
} arg_max_options;

bool tflite_infer_arg_max(op_ctx *ctx, op_node *node);
bool tflite_prepare_arg_max(op_ctx *ctx, const op_node *node, op_plan *plan);
void tflite_propose_arg_max(op_draft *draft);

#define TFLITE_ARG_MAX(datatypes)                                                                  \
    .summary = "The position of the first maximum along one axis.", .meaning = "arg_max",          \
    .notes = "A NaN wins only if it comes first, and under litert only if all are NaN. The "       \
             "framework's vector loop for the last axis "                                          \
             "has no rule for NaN, and may even give INT32_MAX.",                                  \
    .inputs = PORTS({"input"}, {"axis", TYPE_U, PORT_VALUE}),                                      \
    .outputs = PORTS({"output", TYPE_V}),                                                          \
    .types = {{.accepted = (datatypes), .may_be_quantized = (datatypes)&TFLITE_BYTES},             \
              {ON_I32 | ON_I64},                                                                   \
              {ON_I32 | ON_I64}},                                                                  \
    .attrs =                                                                                       \
        ATTRS(arg_max_options, {ATTR(arg_max_options, output_type, ATTR_ENUM),                     \
                                .names = NAMES("", "", "INT32", "", "INT64"), .optional = true,    \
                                .doc = "If left out, the declared output's, or else INT64."}),     \
    .infer = tflite_infer_arg_max, .prepare = tflite_prepare_arg_max,                              \
    .propose = tflite_propose_arg_max
