/* Models on this machine's disk. Only the command line and the server's own folder name paths. */
#pragma once

#include "ops/graph/graph.h"

/* ONNX external data is read only from regular files inside the model's own folder, or
 * beside the file that `path` is a link to. */
bool read_model_file(op_ctx *ctx, const char *path, graph *g);

/* The same, but large files and weights are mapped, so they must not change while `g` lasts. */
bool map_model_file(op_ctx *ctx, const char *path, graph *g);
