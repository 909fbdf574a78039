/* A new model file from nodes that have been inferred. */
#pragma once

#include "ops/runtime/node.h"

/* A text that every file of write_model holds, as its description or its graph's name. */
#define MODEL_MARK "written_by_opserve"

/* Its tensors' names are the model's, and one name is one tensor, so a node may read what an
 * earlier one writes. An input with `is_weight` is stored in the file. */
typedef struct {
    const op_entry *op;
    op_node node;
} stated_node;

typedef struct {
    const char *format; /* "tflite", "circle" or "onnx", which is also the file's suffix */
    const void *bytes;
    size_t size;
    /* In the file's order, each with the values that it had when it was stated, if any. */
    tensor *inputs, *outputs;
    size_t input_count, output_count;
} written_model;

/* Copies `node`, and names each tensor `prefix` and then its port's name. It marks as weights the
 * inputs that a converter would store: filters, biases, scales, shapes and axes. The caller may
 * then change the names and the marks. */
bool state_node(op_ctx *ctx, const op_entry *op, const op_node *node, const char *prefix,
                stated_node *stated);

/* The nodes' dialect decides the format, and all nodes of a dialect must have one opset. The inputs
 * are the tensors that are neither stored nor written, and the outputs those that no node reads. */
bool write_model(op_ctx *ctx, const stated_node *nodes, size_t count, written_model *model);
