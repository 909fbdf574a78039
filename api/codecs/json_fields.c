#include "api/codecs/json_fields.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "ops/core/phrase.h"

enum { SAMPLE_KEYS = 3 };

json_t *json_field(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

bool is_among(const char *name, const char *const *names)
{
    for (; name && *names; names++)
        if (*name == **names && strcmp(name, *names) == 0)
            return true;
    return false;
}

static bool refuse_non_object(op_ctx *ctx, const char *path, const char *const *known)
{
    phrase sample = {0};
    for (size_t i = 0; i < SAMPLE_KEYS && known[i]; i++)
        phrase_add(&sample, "%s\"%s\": ...", i > 0 ? ", " : "", known[i]);
    return fail(ctx, ERR_MALFORMED, path, "%s must be a JSON object, with keys of the kind {%s}",
                *path ? path : "the document", sample.text);
}

bool json_check_keys(op_ctx *ctx, json_t *object, const char *path, const char *const *known)
{
    if (!json_is_object(object))
        return refuse_non_object(ctx, path, known);
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        if (!is_among(key, known))
            return fail_key(ctx, ERR_MALFORMED, path, key, "unknown key %s%s%s%s", quoted(key).text,
                            *path ? " in " : "", path, suggestion(key, known).text);
    }
    return true;
}

bool json_whole_number(const json_t *value, int64_t *number)
{
    double real = json_real_value(value);
    if (json_is_integer(value))
        *number = json_integer_value(value);
    else if (json_is_real(value) && fabs(real) <= 0x1p53 && real == trunc(real))
        *number = (int64_t)real;
    else
        return false;
    return true;
}

bool json_read_text(op_ctx *ctx, const json_t *object, const char *path, const char *key,
                    const char **result)
{
    const json_t *value = json_field(object, key);
    if (value && !json_is_string(value))
        return fail_key(ctx, ERR_MALFORMED, path, key, "%s must be a string", key);
    *result = value ? json_string_value(value) : *result;
    return true;
}

bool json_read_bool(op_ctx *ctx, const json_t *object, const char *path, const char *key,
                    bool *result)
{
    const json_t *value = json_field(object, key);
    if (value && !json_is_boolean(value))
        return fail_key(ctx, ERR_MALFORMED, path, key, "%s must be true or false", key);
    *result = value ? json_is_true(value) : *result;
    return true;
}

bool json_read_integer(op_ctx *ctx, const json_t *object, const char *path, const char *key,
                       int64_t min, int64_t max, int64_t *result)
{
    const json_t *value = json_field(object, key);
    if (value && (!json_whole_number(value, result) || *result < min || *result > max))
        return fail_key(ctx, ERR_MALFORMED, path, key,
                        "%s must be a whole number from %" PRId64 " to %" PRId64, key, min, max);
    return true;
}

bool read_choice(op_ctx *ctx, const char *name, const char *const *names, error_code code,
                 const char *where, int *result)
{
    for (*result = 0; names[*result]; ++*result)
        if (strcasecmp(name, names[*result]) == 0)
            return true;
    const char *key = strrchr(where, '/');
    return fail(ctx, code, where, "there is no %s %s%s", key ? key + 1 : "choice",
                quoted(name).text, suggestion(name, names).text);
}
