/* Model files that the command line writes, and the tensors that go with them. */
#pragma once

#include "api/case/case.h"
#include "ops/graph/write/nodes.h"

/* The bytes of the file that the case names. It refuses a model that came another way. */
bool read_case_model(op_ctx *ctx, const api_case *c, byte_span *file);

/* Refuses a path that does not end as files of that format do. */
bool check_model_suffix(op_ctx *ctx, const char *path, const char *format);

bool save_model(op_ctx *ctx, const written_model *model, const char *path);

/* Writes the tensors to the model's path with ".ROLE.npz" in place of its suffix, and gives that
 * path. NULL on failure. */
const char *save_beside_model(op_ctx *ctx, const char *model_path, const char *role,
                              const tensor *tensors, size_t count);
