/* A suite as a folder: FOLDER_SUITE, and for each case a folder with case.json and its tensors. */
#pragma once

#include "api/codecs/tensor_file.h"
#include "ops/runtime/node.h"

/* `line` is the case's JSON. `format` is FORMAT_NPY or FORMAT_RAW. */
bool write_case_folder(const byte_chain *line, const char *root, const char *id,
                       const op_node *node, file_format format);

/* Adds the case as a model to its folder. */
bool write_case_model(op_ctx *ctx, const char *root, const char *id, const op_entry *op,
                      const op_node *node);

/* Removes the files that an earlier run of `cases` wrote under `root`. Users put their results and
 * notes beside those, and all such files stay. */
bool remove_generated_cases(op_ctx *ctx, const char *root);
