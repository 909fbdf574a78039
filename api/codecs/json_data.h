/* A tensor's values as JSON text. */
#pragma once

#include "api/codecs/json_document.h"

/* Reads flat, nested or bare values of t->dtype into t->data, and their nesting into `found`. */
bool json_data_read(op_ctx *ctx, const json_document *document, const json_cut *cut, tensor *t,
                    shape *found);

/* Writes a flat list. */
bool json_data_write(byte_chain *out, const tensor *t);
