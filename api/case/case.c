#include "api/case/case.h"

#include <string.h>

#include "api/case/bare_tensors.h"
#include "api/case/profile.h"
#include "api/case/shorthand.h"
#include "api/case/word.h"
#include "api/codecs/json_fields.h"

const char *const yielding_keys[] = {"steps", "step",   "turn",       "signature", "reference",
                                     "seed",  "strict", "dump_names", NULL};

bool case_set_model_key(api_ctx *api, json_t *root, const char *key, byte_span text)
{
    json_t *value = word_as_any(api, key, text);
    const char *spelt = json_string_value(value);
    if (spelt && is_among(spelt, NAMES("true", "false")))
        value = json_boolean(*spelt == 't');
    return value && (json_object_set(root, key, value) == 0 || ctx_check_memory(&api->op));
}

static const char *indexed_path(op_ctx *ctx, const char *key, size_t index)
{
    static const char *const common[][2] = {{"/inputs/0", "/inputs/1"},
                                            {"/outputs/0", "/outputs/1"}};
    return index < 2 ? common[key[0] == 'o'][index] : ctx_printf(ctx, "/%s/%zu", key, index);
}

static bool read_tensors(op_ctx *ctx, const json_document *document, const char *key,
                         byte_span *binary, case_tensor **tensors, size_t *count)
{
    const json_t *list = json_field(document->root, key);
    if (list && !json_is_array(list))
        return fail_key(ctx, ERR_MALFORMED, "", key, "%s must be a list of tensors, in brackets",
                        key);
    *count = json_array_size(list);
    *tensors = ctx_alloc(ctx, *count, sizeof **tensors);
    for (size_t i = 0; *tensors && i < *count; i++) {
        const char *path = indexed_path(ctx, key, i);
        if (!path ||
            !case_tensor_read(ctx, document, json_array_get(list, i), path, binary, *tensors + i))
            return false;
    }
    return *tensors != NULL;
}

static bool read_list_attribute(op_ctx *ctx, const json_t *list, attr_value *value)
{
    size_t count = json_array_size(list);
    int64_t *integers = ctx_alloc(ctx, count, sizeof *integers);
    double *reals = ctx_alloc(ctx, count, sizeof *reals);
    if (!integers || !reals)
        return false;
    bool all_integers = true;
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(list, i);
        const char *text = json_string_value(item);
        attr_def real = {value->name, ATTR_ANY_F32};
        float quoted_value = 0;
        if (!text && !json_is_number(item))
            return fail_attribute(ctx, value->name, "item %zu of %s is no number; give a flat list",
                                  i, quoted(value->name).text);
        if (text &&
            !attr_store(ctx, &real, &(attr_value){.kind = VALUE_TEXT, .text = text}, &quoted_value))
            return false;
        integers[i] = json_integer_value(item);
        reals[i] = text ? quoted_value : json_number_value(item);
        all_integers &= json_is_integer(item);
    }
    *value = all_integers ? (attr_value){value->name, VALUE_INTS, .ints = {count, integers}}
                          : (attr_value){value->name, VALUE_REALS, .reals = {count, reals}};
    return true;
}

static bool read_tensor_attribute(op_ctx *ctx, const json_document *document, json_t *object,
                                  attr_value *value)
{
    case_tensor *t = ctx_alloc(ctx, 1, sizeof *t);
    const char *path = t ? ctx_printf(ctx, "/attributes/%.40s", value->name) : NULL;
    if (!path || !case_tensor_read(ctx, document, object, path, &(byte_span){0}, t) ||
        !case_tensor_load(ctx, t, &(tensor){.dtype = DT_F32, .shape.rank = RANK_UNKNOWN}))
        return false;
    *value = (attr_value){value->name, VALUE_TENSOR, .tensor = &t->tensor};
    return t->tensor.data ||
           fail_attribute(ctx, value->name, "the tensor %s needs data", quoted(value->name).text);
}

static bool read_attribute(op_ctx *ctx, const json_document *document, const char *name,
                           json_t *json, attr_value *value)
{
    *value = (attr_value){.name = name};
    if (json_is_array(json))
        return read_list_attribute(ctx, json, value);
    if (json_is_object(json))
        return read_tensor_attribute(ctx, document, json, value);
    if (json_is_string(json))
        *value = (attr_value){name, VALUE_TEXT, .text = json_string_value(json)};
    else if (json_is_integer(json))
        *value = (attr_value){name, VALUE_INT, .integer = json_integer_value(json)};
    else if (json_is_real(json))
        *value = (attr_value){name, VALUE_REAL, .real = json_real_value(json)};
    else if (json_is_boolean(json))
        *value = (attr_value){name, VALUE_BOOL, .integer = json_is_true(json)};
    else
        return fail_attribute(ctx, name, "the attribute %s is null; give a value, or leave it out",
                              quoted(name).text);
    return true;
}

bool read_attributes(op_ctx *ctx, const json_document *document, json_t *object, attr_value **attrs,
                     size_t *count)
{
    if (object && !json_is_object(object))
        return fail(ctx, ERR_MALFORMED, "/attributes",
                    "attributes must be a JSON object, in braces");
    *count = 0;
    *attrs = ctx_alloc(ctx, json_object_size(object), sizeof **attrs);
    for (void *at = json_object_iter(object); *attrs && at; at = json_object_iter_next(object, at))
        if (!read_attribute(ctx, document, json_object_iter_key(at), json_object_iter_value(at),
                            *attrs + (*count)++))
            return false;
    return *attrs != NULL;
}

bool read_tolerance(op_ctx *ctx, json_t *object, op_tolerance *tolerance)
{
    const char *path = "/tolerance";
    int64_t ulps = 0;
    bool by_terms = false;
    object = as_tolerance(object);
    if (json_is_number(object))
        return fail(ctx, ERR_MALFORMED, path,
                    "the tolerance %g could be absolute or relative; write atol=%g or rtol=%g, "
                    "which in JSON is {\"atol\": %g}",
                    json_number_value(object), json_number_value(object), json_number_value(object),
                    json_number_value(object));
    if (!json_check_keys(ctx, object, path, NAMES("ulp", "rtol", "atol", "by_terms")) ||
        !json_read_bool(ctx, object, path, "by_terms", &by_terms) ||
        !json_read_integer(ctx, object, path, "ulp", 0, INT64_MAX, &ulps))
        return false;
    const json_t *rtol = json_field(object, "rtol"), *atol = json_field(object, "atol");
    *tolerance = (op_tolerance){(uint64_t)ulps, rtol || atol || by_terms, json_number_value(rtol),
                                json_number_value(atol), by_terms};
    if (tolerance->is_relative == (json_field(object, "ulp") != NULL))
        return fail(ctx, ERR_MALFORMED, path, "a tolerance has either ulp, or rtol and atol");
    if ((rtol && !json_is_number(rtol)) || (atol && !json_is_number(atol)) || tolerance->rtol < 0 ||
        tolerance->atol < 0)
        return fail(ctx, ERR_MALFORMED, path, "rtol and atol must be numbers, 0 or more");
    return true;
}

static bool read_settings(op_ctx *ctx, json_t *root, api_case *c)
{
    json_t *arithmetic = json_field(root, "arithmetic"), *tolerance = json_field(root, "tolerance");
    json_t *parameters = json_field(root, "parameters");
    int64_t opset = 0;
    if (!json_read_text(ctx, root, "", "op", &c->op) ||
        !json_read_text(ctx, root, "", "model", &c->model) ||
        !json_read_integer(ctx, root, "", "opset", 1, INT32_MAX, &opset))
        return false;
    if (c->op && c->model)
        return fail(ctx, ERR_MALFORMED, "/model", "the case has both op and model; keep one");
    c->opset = (int)opset;
    c->has_tolerance = tolerance != NULL;
    return (!arithmetic || read_arithmetic(ctx, arithmetic, &c->arithmetic)) &&
           (!tolerance || read_tolerance(ctx, tolerance, &c->tolerance)) &&
           (!parameters ||
            (json_check_keys(ctx, parameters, "/parameters", NAMES("binary_data_output")) &&
             json_read_bool(ctx, parameters, "/parameters", "binary_data_output",
                            &c->wants_binary)));
}

static bool read_case_profile(op_ctx *ctx, const json_document *document, api_case *c)
{
    json_t *profile = json_field(c->root, "profile");
    if (profile && !read_profile(ctx, document, profile, &c->profile))
        return false;
    if (profile && !json_field(c->root, "arithmetic"))
        c->arithmetic = (op_arithmetic){c->profile->device.base};
    return true;
}

static bool check_keys(op_ctx *ctx, json_t *root)
{
    return json_check_keys(ctx, root, "",
                           NAMES("op", "inputs", "attributes", "outputs", "parameters",
                                 "arithmetic", "opset", "model", "node", "arithmetics", "profile",
                                 "tolerance", "index", "error", "cause", "id", "source", "note",
                                 "notes", "steps", "step", "turn", "signature", "reference", "seed",
                                 "strict", "dump_names")) ||
           explain_stray_attribute(ctx, root);
}

bool case_read(op_ctx *ctx, const json_document *document, byte_span binary, api_case *c)
{
    *c = (api_case){.root = document->root};
    if (!wrap_bare_tensors(ctx, &document))
        return false;
    json_t *root = c->root = document->root;
    if (!spell_out_case(ctx, root) || !check_keys(ctx, root) || !read_settings(ctx, root, c) ||
        !read_case_profile(ctx, document, c) ||
        !read_attributes(ctx, document, json_field(root, "attributes"), &c->attrs,
                         &c->attr_count) ||
        !read_tensors(ctx, document, "inputs", &binary, &c->inputs, &c->input_count) ||
        !read_tensors(ctx, document, "outputs", &binary, &c->outputs, &c->output_count))
        return false;
    for (void *at = json_object_iter(root); c->op && at; at = json_object_iter_next(root, at)) {
        const char *key = json_object_iter_key(at);
        if (is_among(key, NAMES("node", "arithmetics", "steps", "step", "turn", "signature",
                                "reference", "seed", "strict", "dump_names")) &&
            json_field(root, key))
            return fail_key(ctx, ERR_MALFORMED, "", key, "%s serves only a model; leave it out",
                            key);
    }
    return binary.size == 0 ||
           fail(ctx, ERR_DATA, "",
                "%zu byte%s after the JSON belong to no tensor; check each binary_data_size",
                binary.size, plural(binary.size));
}

bool case_parse(api_ctx *api, byte_span text, byte_span binary, api_case *c)
{
    json_document *document = ctx_alloc(&api->op, 1, sizeof *document);
    return document && json_document_read(api, text, 1, document) &&
           case_read(&api->op, document, binary, c);
}
