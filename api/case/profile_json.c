/* A profile as JSON, in both directions. */
#include <float.h>

#include "api/case/profile.h"
#include "api/case/write.h"
#include "api/codecs/json_fields.h"

#define PATH "/profile"

/* The readers of a case's keys know nothing of profiles, so their errors get the place here. */
static bool blame_place(op_ctx *ctx, const char *path)
{
    const op_error inner = ctx->error;
    phrase where = {0};
    phrase_add(&where, "%s%s", path, inner.where);
    return fail(ctx, inner.code, where.text, "%s: %s", path, inner.message);
}

static bool read_datatypes(op_ctx *ctx, const json_t *list, node_kind *kind)
{
    if (list && (!json_is_array(list) || json_array_size(list) > KIND_OPERANDS))
        return fail(ctx, ERR_MALFORMED, "/datatypes",
                    "datatypes must be a list of one or two names, such as [\"INT8\"]");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = json_string_value(json_array_get(list, i));
        kind->operands[i] = name ? dtype_from_name(name) : DT_NONE;
        if (kind->operands[i] == DT_NONE)
            return fail(ctx, ERR_DATATYPE, "/datatypes",
                        "item %zu of datatypes is no datatype; give a name such as \"INT8\"", i);
    }
    return true;
}

static bool read_meaning(op_ctx *ctx, const json_t *rule, const char *key, code_meaning *meaning)
{
    json_t *object = json_field(rule, key);
    const double scale = json_number_value(json_field(object, "scale"));
    phrase path = {0};
    phrase_add(&path, "/%s", key);
    int64_t zero_point = 0;
    if (!(scale > 0 && scale <= FLT_MAX))
        return fail(ctx, ERR_QUANTIZATION, path.text,
                    "a rule for one quantization needs both input and output, each with a scale "
                    "above 0");
    if (!json_check_keys(ctx, object, path.text, NAMES("scale", "zero_point")) ||
        !json_read_integer(ctx, object, path.text, "zero_point", INT32_MIN, INT32_MAX, &zero_point))
        return false;
    *meaning = (code_meaning){(float)scale, (int32_t)zero_point};
    return true;
}

static bool read_setting(op_ctx *ctx, const json_document *document, const json_t *object,
                         profile_rule *rule)
{
    json_t *attributes = json_field(object, "attributes");
    if (!json_field(object, "input") && !json_field(object, "output") && !attributes &&
        !rule->arithmetic.habits.table)
        return true;
    table_setting *setting = ctx_zeroed(ctx, 1, sizeof *setting);
    rule->setting = setting;
    return setting && read_meaning(ctx, object, "input", &setting->input) &&
           read_meaning(ctx, object, "output", &setting->output) &&
           read_attributes(ctx, document, attributes, &setting->attrs, &setting->attr_count);
}

static bool read_rule(op_ctx *ctx, const json_document *document, json_t *object,
                      profile_rule *rule)
{
    const char *name = NULL;
    bool is_exact = true;
    if (!json_check_keys(ctx, object, "",
                         NAMES("op", "datatypes", "per_channel", "input", "output", "attributes",
                               "arithmetic", "exact", "note")) ||
        !json_read_text(ctx, object, "", "op", &name) ||
        !json_read_bool(ctx, object, "", "per_channel", &rule->kind.is_per_channel) ||
        !json_read_bool(ctx, object, "", "exact", &is_exact))
        return false;
    json_t *arithmetic = json_field(object, "arithmetic");
    if (!name || !arithmetic)
        return fail(ctx, ERR_MALFORMED, "", "a rule needs op and arithmetic; give both");
    rule->is_inexact = !is_exact;
    rule->takes_any_scales = !json_field(object, "per_channel");
    rule->kind.op = registry_find(ctx, name);
    return rule->kind.op && read_datatypes(ctx, json_field(object, "datatypes"), &rule->kind) &&
           read_arithmetic(ctx, arithmetic, &rule->arithmetic) &&
           read_setting(ctx, document, object, rule);
}

static bool read_head(op_ctx *ctx, json_t *object, device_profile *device)
{
    int64_t format = PROFILE_FORMAT;
    if (!json_is_object(object))
        return fail(ctx, ERR_MALFORMED, PATH,
                    "profile must be the object that identify wrote; on the command line, give "
                    "profile=@FILE.json");
    if (!json_read_integer(ctx, object, PATH, "format", 1, INT32_MAX, &format))
        return false;
    if (format > PROFILE_FORMAT)
        return fail(ctx, ERR_UNSUPPORTED, PATH "/format",
                    "the profile has format %d, and this opserve reads up to %d; upgrade opserve",
                    (int)format, PROFILE_FORMAT);
    if (!json_check_keys(ctx, object, PATH,
                         NAMES("format", "arithmetic", "rules", "report", "note")))
        return false;
    json_t *base = json_field(object, "arithmetic");
    op_arithmetic named = {0};
    if (base && !read_arithmetic(ctx, base, &named))
        return blame_place(ctx, PATH);
    device->base = arithmetic_base(&named);
    return !named.is_custom ||
           fail(ctx, ERR_MALFORMED, PATH "/arithmetic",
                "the profile's own arithmetic must be a name; put overrides in its rules");
}

bool read_profile(op_ctx *ctx, const json_document *document, json_t *object,
                  case_profile **profile)
{
    *profile = ctx_zeroed(ctx, 1, sizeof **profile);
    if (!*profile || !read_head(ctx, object, &(*profile)->device))
        return false;
    const json_t *rules = json_field(object, "rules");
    if (!json_is_array(rules))
        return fail(ctx, ERR_MALFORMED, PATH "/rules", "a profile needs a list of rules");
    device_profile *device = &(*profile)->device;
    device->rule_count = json_array_size(rules);
    device->rules = ctx_zeroed(ctx, device->rule_count, sizeof *device->rules);
    for (size_t i = 0; device->rules && i < device->rule_count; i++) {
        phrase path = {0};
        phrase_add(&path, PATH "/rules/%zu", i);
        if (!read_rule(ctx, document, json_array_get(rules, i), &device->rules[i]))
            return blame_place(ctx, path.text);
    }
    return device->rules != NULL;
}

/* An FP32 scale is exact as a double, so it is read back as the same bits. */
static json_t *meaning_json(code_meaning meaning)
{
    return json_pack("{sf si}", "scale", (double)meaning.scale, "zero_point", meaning.zero_point);
}

static void add_setting(api_reply *reply, json_t *object, const table_setting *setting)
{
    json_t *attributes = json_object();
    for (size_t i = 0; i < setting->attr_count; i++)
        json_object_set_new(attributes, setting->attrs[i].name,
                            attribute_json(reply, NULL, &setting->attrs[i]));
    json_object_set_new(object, "input", meaning_json(setting->input));
    json_object_set_new(object, "output", meaning_json(setting->output));
    if (setting->attr_count > 0)
        json_object_set_new(object, "attributes", attributes);
}

static json_t *rule_json(api_reply *reply, const profile_rule *rule)
{
    json_t *datatypes = json_array();
    for (size_t i = 0; i < KIND_OPERANDS && rule->kind.operands[i] != DT_NONE; i++)
        json_array_append_new(datatypes, json_string(dtype_name(rule->kind.operands[i])));
    json_t *object = json_pack(
        "{ss so so* so*}", "op", rule->kind.op->name, "datatypes", datatypes, "per_channel",
        rule->takes_any_scales ? NULL : json_boolean(rule->kind.is_per_channel), "exact",
        rule->is_inexact ? json_false() : NULL);
    if (rule->setting)
        add_setting(reply, object, rule->setting);
    json_object_set_new(object, "arithmetic", arithmetic_json(&rule->arithmetic));
    return object;
}

json_t *profile_json(api_reply *reply, const device_profile *profile)
{
    json_t *rules = json_array();
    for (size_t i = 0; i < profile->rule_count; i++)
        json_array_append_new(rules, rule_json(reply, &profile->rules[i]));
    return json_pack("{si ss so}", "format", PROFILE_FORMAT, "arithmetic", profile->base->name,
                     "rules", rules);
}
