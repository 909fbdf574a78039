/* How .tflite and .circle files number datatypes and store strings. */
#pragma once

#include "ops/core/byte_string.h"

/* INT8_MIN if that format has no such datatype. */
int tflite_type_number(dtype type, bool is_circle);

/* A buffer of strings has their count, where each starts and where the last ends, all as INT32, and
 * then their bytes. */

/* Makes `t` a constant of its shape. */
bool tflite_read_strings(op_ctx *ctx, byte_span buffer, tensor *t);

/* Its bytes are NULL on failure. */
byte_span tflite_pack_strings(op_ctx *ctx, const tensor *t);
