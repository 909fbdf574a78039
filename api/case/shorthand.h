/* What users write for a case's keys before they have read about them: scale=, dtype=,
 * input_scale=, rtol=. Each is put where it belongs if it has one meaning, and else refused with
 * the spellings that it may stand for. An operator's own attribute of such a name stays that. */
#pragma once

#include "api/context.h"

/* "datatype" for "dtype", and the like. Any other key comes back as it is. */
const char *usual_key(const char *key);

/* For such keys in a case's JSON, or among its attributes. */
bool spell_out_case(op_ctx *ctx, json_t *root);

/* For such keys in a tensor's JSON. */
bool spell_out_tensor(op_ctx *ctx, json_t *entry, const char *path);

/* Mends the refusal of a case's key that is an attribute of its operator, and is false. */
bool explain_stray_attribute(op_ctx *ctx, const json_t *root);
