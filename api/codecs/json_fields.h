/* Typed reads from a parsed document. Each error names the place. */
#pragma once

#include "api/context.h"

/* The value of `key`, or NULL if it is absent or null. */
json_t *json_field(const json_t *object, const char *key);

/* Whether the NULL-terminated `names` hold `name`, which may be NULL. */
bool is_among(const char *name, const char *const *names);

/* Refuses anything but an object whose keys are all among the NULL-terminated `known`. */
bool json_check_keys(op_ctx *ctx, json_t *object, const char *path, const char *const *known);

/* Whether `value` is a whole number, as 2.0 is. */
bool json_whole_number(const json_t *value, int64_t *number);

/* Each leaves `result` alone if the key is absent or null. */
bool json_read_text(op_ctx *ctx, const json_t *object, const char *path, const char *key,
                    const char **result);
bool json_read_bool(op_ctx *ctx, const json_t *object, const char *path, const char *key,
                    bool *result);
bool json_read_integer(op_ctx *ctx, const json_t *object, const char *path, const char *key,
                       int64_t min, int64_t max, int64_t *result);

/* Finds `name` in the NULL-terminated `names`, in any letter case; fails as `code` if it is not. */
bool read_choice(op_ctx *ctx, const char *name, const char *const *names, error_code code,
                 const char *where, int *result);
