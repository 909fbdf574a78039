#include "api/case/suite.h"

#include <inttypes.h>
#include <string.h>

#include "api/case/case.h"
#include "api/case/datatype_names.h"
#include "api/case/write.h"
#include "api/codecs/json_fields.h"

static bool read_datatypes(op_ctx *ctx, const json_t *root, const char *key, dtype_set *set)
{
    const json_t *value = json_field(root, key);
    size_t count = json_is_array(value) ? json_array_size(value) : value != NULL;
    for (size_t i = 0; i < count; i++) {
        const char *name =
            json_string_value(json_is_array(value) ? json_array_get(value, i) : value);
        dtype type = name ? dtype_from_spelling(name) : DT_NONE;
        if (type == DT_NONE)
            return fail_key(ctx, name ? ERR_DATATYPE : ERR_MALFORMED, "", key,
                            "%s is no datatype; give some of %s", name ? quoted(name).text : "that",
                            dtypes_phrase(ON_ALL).text);
        *set |= DT_BIT(type);
    }
    return true;
}

static bool read_exclusions(op_ctx *ctx, const json_t *value, case_constraints *c)
{
    size_t count = json_is_array(value) ? json_array_size(value) : value != NULL;
    for (size_t i = 0; i < count; i++) {
        const char *name =
            json_string_value(json_is_array(value) ? json_array_get(value, i) : value);
        if (name && strcmp(name, "broadcasting") == 0)
            c->excludes_broadcasting = true;
        else if (name && strcmp(name, "groups") == 0)
            c->excludes_groups = true;
        else
            return fail(ctx, ERR_MALFORMED, "/exclude",
                        "%s cannot be excluded; give broadcasting or groups",
                        name ? quoted(name).text : "that");
    }
    return true;
}

static bool read_fixed_shape(op_ctx *ctx, const char *input, const json_t *sizes, shape *s)
{
    bool is_valid = json_is_array(sizes) && json_array_size(sizes) <= MAX_RANK;
    *s = (shape){is_valid ? (int)json_array_size(sizes) : 0};
    for (int axis = 0; axis < s->rank; axis++) {
        s->dims[axis] = json_integer_value(json_array_get(sizes, (size_t)axis));
        is_valid &= s->dims[axis] >= 1 && s->dims[axis] <= MAX_CASE_AXIS;
    }
    return is_valid || fail_key(ctx, ERR_SHAPE, "/shapes", input,
                                "the shape of %s must be a list of up to %d sizes from 1 to %d",
                                quoted(input).text, MAX_RANK, MAX_CASE_AXIS);
}

static bool check_is_input(op_ctx *ctx, const op_entry *op, const char *name)
{
    phrase known = {0};
    const port_def *usual = registry_default(op)->inputs;
    for (const op_def *def = op->versions; def->name; def++)
        for (size_t i = 0; i < port_count(def->inputs); i++)
            if (strcmp(def->inputs[i].name, name) == 0)
                return true;
    for (size_t i = 0; i < port_count(usual); i++)
        phrase_add_item(&known, i, port_count(usual), "and", usual[i].name);
    return fail_key(ctx, ERR_MALFORMED, "/shapes", name, "%s has no input %s; it has %s", op->name,
                    quoted(name).text, *known.text ? known.text : "none");
}

static bool read_fixed_shapes(op_ctx *ctx, json_t *object, case_suite *suite)
{
    if (object && !json_is_object(object))
        return fail(ctx, ERR_MALFORMED, "/shapes",
                    "shapes must be an object such as {\"input\": [1, 8, 8, 3]}");
    case_constraints *c = &suite->constraints;
    fixed_shape *shapes = ctx_alloc(ctx, json_object_size(object), sizeof *shapes);
    const char *input;
    const json_t *sizes;
    if (!shapes)
        return false;
    c->shapes = shapes;
    json_object_foreach(object, input, sizes)
    {
        fixed_shape *next = &shapes[c->shape_count++];
        next->input = input;
        if (!check_is_input(ctx, suite->op, input) ||
            !read_fixed_shape(ctx, input, sizes, &next->shape))
            return false;
    }
    return true;
}

static bool read_sizes(op_ctx *ctx, const json_t *root, case_constraints *c)
{
    int64_t min_rank = 0, max_rank = -1, max_elements = 0;
    if (!json_read_integer(ctx, root, "", "min_rank", 0, MAX_RANK, &min_rank) ||
        !json_read_integer(ctx, root, "", "max_rank", min_rank, MAX_RANK, &max_rank) ||
        !json_read_integer(ctx, root, "", "max_size", 1, MAX_CASE_AXIS, &c->max_size) ||
        !json_read_integer(ctx, root, "", "max_elements", 1, INT64_MAX, &max_elements))
        return false;
    c->limits_rank = min_rank > 0 || max_rank >= 0;
    c->min_rank = (int)min_rank;
    c->max_rank = (int)(max_rank >= 0                 ? max_rank
                        : min_rank > DEFAULT_MAX_RANK ? min_rank
                                                      : DEFAULT_MAX_RANK);
    c->max_elements = (size_t)max_elements;
    return true;
}

static bool read_constraints(op_ctx *ctx, const json_document *document, case_constraints *c)
{
    json_t *root = document->root, *arithmetic = json_field(root, "arithmetic");
    int64_t opset = 0;
    if (!json_read_integer(ctx, root, "", "opset", 1, INT32_MAX, &opset))
        return false;
    c->opset = (int)opset;
    return read_datatypes(ctx, root, "datatypes", &c->dtypes) &&
           read_datatypes(ctx, root, "output_datatypes", &c->output_dtypes) &&
           read_exclusions(ctx, json_field(root, "exclude"), c) && read_sizes(ctx, root, c) &&
           (!arithmetic || read_arithmetic(ctx, arithmetic, &c->arithmetic)) &&
           read_attributes(ctx, document, json_field(root, "attributes"), &c->attrs,
                           &c->attr_count);
}

bool check_suite_name(op_ctx *ctx, const char *name)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    return (length > 0 && length <= LONGEST_SUITE_NAME && !name[length] &&
            strspn(name, "0123456789") == 0) ||
           fail(ctx, ERR_MALFORMED, "/name",
                "the name %s is no C identifier; give up to %d letters, digits and underscores",
                quoted(name).text, LONGEST_SUITE_NAME);
}

bool suite_request_read(api_ctx *api, const json_document *document, suite_request *request)
{
    op_ctx *ctx = &api->op;
    json_t *root = document->root;
    const char *op = NULL;
    int64_t seed = 0, count = DEFAULT_CASE_COUNT;
    *request = (suite_request){.name = "opserve"};
    if (!json_check_keys(ctx, root, "",
                         NAMES("op", "seed", "count", "arithmetic", "opset", "datatypes",
                               "min_rank", "max_rank", "max_size", "max_elements", "attributes",
                               "output_datatypes", "shapes", "exclude", "format", "name")) ||
        !json_read_text(ctx, root, "", "op", &op) ||
        !json_read_text(ctx, root, "", "format", &request->format) ||
        !json_read_text(ctx, root, "", "name", &request->name) ||
        !check_suite_name(ctx, request->name) ||
        !json_read_integer(ctx, root, "", "seed", 0, INT64_MAX, &seed) ||
        !json_read_integer(ctx, root, "", "count", 1, INT64_MAX, &count) ||
        !read_constraints(ctx, document, &request->suite.constraints))
        return false;
    if (!op)
        return fail(ctx, ERR_MALFORMED, "/op",
                    "the request names no operator; add a key such as \"op\": \"tflite.ADD\"");
    request->count = (size_t)count;
    if (request->count > api->env->limits.max_cases)
        return fail_limit(ctx, "max_cases", "/count",
                          "count is %zu, which passes the limit of %zu cases; ask for fewer under "
                          "several seeds",
                          request->count, api->env->limits.max_cases);
    request->suite.seed = (uint64_t)seed;
    request->suite.op = registry_find(ctx, op);
    return request->suite.op && read_fixed_shapes(ctx, json_field(root, "shapes"), &request->suite);
}

bool suite_request_next(op_ctx *ctx, suite_request *request, generated_case *c, const char **id)
{
    case_suite *suite = &request->suite;
    *id = ctx_printf(ctx, "%s-%" PRIu64 "-%" PRIu64, suite->op->name, suite->seed, suite->next);
    return *id && suite_next(ctx, suite, c);
}

json_t *generated_case_json(api_reply *reply, const generated_case *c, const char *id)
{
    json_t *object = json_pack("{ss}", "id", id);
    json_object_update(object, case_json(reply, &c->call, &c->node));
    return object;
}

bool generated_case_line(byte_chain *out, const generated_case *c, const char *id)
{
    api_reply reply = {out->ctx};
    reply.root = generated_case_json(&reply, c, id);
    return reply_write(&reply, false, out, NULL);
}
