#include "api/case/bounds.h"

#include "api/case/word.h"
#include "api/codecs/json_fields.h"

bool is_bound_word(const char *name)
{
    return is_among(name, NAMES("rtol", "atol"));
}

bool set_bound(op_ctx *ctx, json_t *root, const char *name, json_t *value)
{
    if (!json_field(root, "tolerance"))
        json_object_set_new(root, "tolerance", json_object());
    /* If it is no object, reading the case will say so. */
    json_t *tolerance = as_tolerance(json_object_get(root, "tolerance"));
    json_object_set(root, "tolerance", tolerance);
    json_object_del(tolerance, "ulp");
    json_object_set(tolerance, name, value);
    json_object_del(root, name);
    return ctx_check_memory(ctx);
}

bool case_set_bound(op_ctx *ctx, api_case *c, const char *name, byte_span text)
{
    json_t *value = word_as_numbers(ctx, name, text, false);
    c->has_tolerance = true;
    return value && set_bound(ctx, c->root, name, value) &&
           read_tolerance(ctx, json_object_get(c->root, "tolerance"), &c->tolerance);
}
