/* The values of BYTES tensors as JSON, as lines of text and as raw bytes. */
#pragma once

#include "api/codecs/chain.h"

/* In JSON, an element is a string or, for bytes that are not UTF-8, an object: {"hex": "ff00"}. */

/* Reads the element whose JSON text is `json`. */
bool string_from_json(op_ctx *ctx, byte_span json, const tensor *t, size_t index);

/* NULL on failure. */
const char *string_as_json(op_ctx *ctx, byte_span text);

/* Text has one string a line. Sets t->data and `found`. */
bool strings_from_text(op_ctx *ctx, byte_span text, tensor *t, shape *found);
bool strings_write_text(byte_chain *out, const tensor *t);

/* Raw bytes are those of the inference protocol: each string after its size, a UINT32. */

/* How many whole strings they start with. */
size_t raw_string_count(byte_span bytes);

/* Sets t->data for t's shape. `label` names the bytes in errors. */
bool strings_from_raw(op_ctx *ctx, byte_span bytes, const char *label, tensor *t);

/* Its bytes are NULL on failure. */
byte_span strings_as_raw(op_ctx *ctx, const tensor *t);
