/* The text of a form's part or a command-line word, as the JSON value that it stands for. */
#pragma once

#include "api/codecs/chain.h"
#include "api/context.h"

/* Each is NULL on failure. `name` is the word's, for errors. */

json_t *word_as_string(op_ctx *ctx, const char *name, byte_span text);

/* "0.5" is a number. "1,2", "1 2", "[1, 2]" and "(2,)" are lists; so are "2x3", "4" and "" if
 * `is_shape`. */
json_t *word_as_numbers(op_ctx *ctx, const char *name, byte_span text, bool is_shape);

/* JSON if it starts with a brace or bracket, numbers if it holds nothing else, or a string. */
json_t *word_as_any(api_ctx *api, const char *name, byte_span text);

/* Turns a bare whole number into {"ulp": n}, and leaves any other value as it is. */
json_t *as_tolerance(json_t *value);

/* The number that a text of digits alone spells; SIZE_MAX for any other, or a larger one. */
size_t word_as_index(const char *text);

/* Whether the text can only be values, as "1,2" and "[[1], [NaN]]" are, and not a file's path. */
bool word_is_values(byte_span text);
