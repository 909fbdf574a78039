/* A reply's document as text. json_dumps would write 0.1 as 0.10000000000000001, has no place for a
 * tensor's values, and takes a quarter of a small request's time. */
#pragma once

#include <jansson.h>

#include "api/codecs/chain.h"

/* A stand-in is a string that starts with NUL, as no text from a request or a C string can. After
 * the NUL comes the JSON text of a number, or one of these marks. The bytes of a `tensor` follow
 * the first, and those of a BYTES element the second. */
enum { STANDS_FOR_VALUES = '#', STANDS_FOR_STRING = '$' };

bool json_write(byte_chain *out, json_t *root, bool is_pretty);
