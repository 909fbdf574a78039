/* What each format does for write_part. It gets `model` with its format, inputs and outputs, and
 * adds the bytes. */
#pragma once

#include "ops/graph/write/part.h"

static inline bool part_has_all_nodes(const model_part *part)
{
    return part->node_count == part->graph->node_count;
}

/* Whether it has the model's own outputs too. */
bool part_is_unchanged(const model_part *part);

bool write_tflite_part(op_ctx *ctx, byte_span file, const model_part *part, written_model *model);
bool write_onnx_part(op_ctx *ctx, byte_span file, const model_part *part, written_model *model);

/* For write_tflite_part, once `model` is the part: takes out what only the other nodes used. It
 * changes nothing in a file that has a field which opserve does not know. */
bool repack_tflite(op_ctx *ctx, const model_part *part, written_model *model);
