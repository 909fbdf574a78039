#include "api/reports/operators.h"

#include <string.h>

#include "api/case/write.h"
#include "ops/runtime/arithmetics.h"
#include "ops/verify/generate.h"
#include "ops/verify/run.h"

static json_t *dtypes_json(dtype_set set)
{
    json_t *list = json_array();
    for (dtype type = DT_BOOL; type < DT_COUNT; type++)
        if (dtype_in(type, set))
            json_array_append_new(list, json_string(dtype_name(type)));
    return list;
}

static bool is_same_kernel(const lacked_kernel *a, const lacked_kernel *b)
{
    return memcmp(a->inputs, b->inputs, sizeof a->inputs) == 0 && a->output == b->output &&
           a->form == b->form;
}

/* The kernels that an arithmetic has and opserve lacks; NULL if it does not have the operator. */
static const lacked_kernel *lacked_under(const op_entry *op, const op_def *def,
                                         const arithmetic_def *arithmetic)
{
    return op_has_arithmetic(op, arithmetic) ? claimed_lacks(def, arithmetic_claim(arithmetic, op))
                                             : NULL;
}

static bool lists_kernel(const lacked_kernel *list, const lacked_kernel *kernel)
{
    for (; is_lacked_kernel(list); list++)
        if (is_same_kernel(list, kernel))
            return true;
    return false;
}

/* The operator's arithmetics or, given a `kernel`, those of them that have it. */
static json_t *arithmetics_json(const op_entry *op, const op_def *def, const lacked_kernel *kernel)
{
    json_t *list = json_array();
    for (size_t i = 0; i < arithmetic_count(); i++) {
        const arithmetic_def *arithmetic = arithmetic_at(i);
        if (kernel ? lists_kernel(lacked_under(op, def, arithmetic), kernel)
                   : op_has_arithmetic(op, arithmetic))
            json_array_append_new(list, json_string(arithmetic->name));
    }
    if (def->rescales && (!kernel || lists_kernel(def->lacks, kernel)))
        json_array_append_new(list, json_string(CUSTOM_ARITHMETIC_NAME));
    return list;
}

static json_t *lacked_json(const op_entry *op, const op_def *def, const lacked_kernel *kernel)
{
    json_t *ports = json_object();
    for (size_t i = 0; i < COUNT_OF(kernel->inputs); i++)
        if (kernel->inputs[i])
            json_object_set_new(ports, port_at(def->inputs, i)->name,
                                dtypes_json(kernel->inputs[i]));
    if (kernel->output)
        json_object_set_new(ports, def->outputs->name, dtypes_json(kernel->output));
    json_t *quantized =
        kernel->form == CODES_OR_PLAIN ? NULL : json_boolean(kernel->form == CODES_ONLY);
    return json_pack("{so so so*}", "arithmetics", arithmetics_json(op, def, kernel), "datatypes",
                     ports, "quantized", quantized);
}

/* Each kernel once, with all the arithmetics that have it. */
static json_t *unsupported_json(const op_entry *op, const op_def *def)
{
    json_t *list = json_array();
    for (size_t i = 0; i < arithmetic_count(); i++) {
        const lacked_kernel *kernel = lacked_under(op, def, arithmetic_at(i));
        for (; is_lacked_kernel(kernel); kernel++) {
            bool is_listed = false;
            for (size_t earlier = 0; earlier < i; earlier++)
                is_listed |= lists_kernel(lacked_under(op, def, arithmetic_at(earlier)), kernel);
            if (!is_listed)
                json_array_append_new(list, lacked_json(op, def, kernel));
        }
    }
    return list;
}

static json_t *port_json(op_ctx *ctx, const op_entry *op, const op_def *def, const port_def *port)
{
    const type_rule *rule = &def->types[port->type];
    json_t *object = json_pack("{ss ss# so so so}", "name", port->name, "type",
                               &"TUVWX"[port->type], 1, "datatypes", dtypes_json(rule->accepted),
                               "quantized", dtypes_json(rule->quantized), "may_be_quantized",
                               dtypes_json(rule->may_be_quantized));
    for (size_t i = 0; i < arithmetic_count(); i++) {
        const arithmetic_def *arithmetic = arithmetic_at(i);
        const dtype_set types = claimed_types(def, arithmetic_claim(arithmetic, op), port->type);
        if (types != rule->accepted)
            json_object_set_new(object, ctx_printf(ctx, "in_%s", arithmetic->name),
                                dtypes_json(types));
    }
    json_object_update(
        object, json_pack("{sb sb sb ss*}", "per_channel", (port->flags & PORT_PER_CHANNEL) != 0,
                          "optional", (port->flags & PORT_OPTIONAL) != 0, "variadic",
                          (port->flags & PORT_VARIADIC) != 0, "description", port->doc));
    return object;
}

static json_t *ports_json(op_ctx *ctx, const op_entry *op, const op_def *def, const port_def *ports)
{
    json_t *list = json_array();
    for (const port_def *port = ports; port && port->name; port++)
        json_array_append_new(list, port_json(ctx, op, def, port));
    return list;
}

static json_t *attribute_schema(api_reply *reply, const op_def *def, const attr_def *attr)
{
    json_t *object =
        json_pack("{ss ss sb ss*}", "name", attr->name, "type", attr_type_name(attr->type),
                  "required", !attr->fallback && !attr->optional, "description", attr->doc);
    void *fields = attr->fallback ? ctx_zeroed(reply->ctx, 1, def->attrs_size) : NULL;
    attr_value value = {.kind = VALUE_TEXT, .text = attr->fallback};
    if (fields && attr_store(reply->ctx, attr, &value, fields)) {
        value = attr_load(attr, fields);
        json_object_set_new(object, "default", attribute_json(reply, attr, &value));
    }
    if (attr->min != 0 || attr->max != 0)
        json_object_update(object, json_pack("{sI sI}", "min", (json_int_t)attr->min, "max",
                                             (json_int_t)attr->max));
    json_t *values = attr->names ? json_object() : NULL;
    for (json_int_t i = 0; values && attr->names[i]; i++)
        if (*attr->names[i])
            json_object_set_new(values, attr->names[i], json_integer(i));
    if (values)
        json_object_set_new(object, "values", values);
    return object;
}

static json_t *signature_json(api_reply *reply, const op_entry *op, const op_def *def)
{
    json_t *attrs = json_array();
    for (const attr_def *attr = def->attrs; attr && attr->name; attr++)
        json_array_append_new(attrs, attribute_schema(reply, def, attr));
    return json_pack("{so so so so}", "inputs", ports_json(reply->ctx, op, def, def->inputs),
                     "outputs", ports_json(reply->ctx, op, def, def->outputs), "attributes", attrs,
                     "unsupported", unsupported_json(op, def));
}

static json_t *summary_json(const op_entry *op)
{
    const op_def *def = registry_default(op);
    const port_def *first = def->inputs ? def->inputs : def->outputs;
    const dtype_set datatypes = first ? def->types[first->type].accepted : 0;
    return json_pack("{ss ss ss so so}", "name", op->name, "dialect", op->dialect, "summary",
                     def->summary, "datatypes", dtypes_json(datatypes), "arithmetics",
                     arithmetics_json(op, def, NULL));
}

static json_t *runtime_json(const arithmetic_def *arithmetic)
{
    json_int_t operators = 0;
    for (size_t i = 0; i < registry_size(); i++)
        operators += op_has_arithmetic(registry_at(i), arithmetic);
    return json_pack("{ss ss ss ss ss* sI}", "name", arithmetic->name, "title", arithmetic->title,
                     "recognized_by", arithmetic->recognized_by, "departures",
                     arithmetic->departures, "verified", arithmetic->verified, "operators",
                     operators);
}

void describe_operators(api_reply *reply)
{
    json_t *list = json_array(), *model_ops = json_array();
    for (size_t i = 0; i < registry_total(); i++)
        json_array_append_new(i < registry_size() ? list : model_ops, summary_json(registry_at(i)));
    json_t *runtimes = json_array();
    for (size_t i = 0; i < arithmetic_count(); i++)
        json_array_append_new(runtimes, runtime_json(arithmetic_at(i)));
    reply->root =
        json_pack("{so so so}", "ops", list, "model_ops", model_ops, "arithmetics", runtimes);
}

static json_t *namesakes_json(const op_entry *op)
{
    const char *meaning = registry_default(op)->meaning;
    json_t *list = json_array();
    for (size_t i = 0; meaning && i < registry_total(); i++) {
        const op_def *other = registry_default(registry_at(i));
        if (registry_at(i) != op && other->meaning && strcmp(other->meaning, meaning) == 0)
            json_array_append_new(list,
                                  json_pack("{ss ss ss*}", "name", registry_at(i)->name, "summary",
                                            other->summary, "notes", other->notes));
    }
    return list;
}

static json_t *versions_json(api_reply *reply, const op_entry *op)
{
    json_t *list = json_array();
    for (const op_def *def = op->versions; def->name; def++) {
        json_t *version = json_pack("{si}", "since", def->since);
        json_object_update(version, signature_json(reply, op, def));
        json_array_append_new(list, version);
    }
    return list;
}

static json_t *verified_json(const op_entry *op, const op_def *def)
{
    json_t *text = json_string(def->verified);
    for (size_t i = 0; text && i < arithmetic_count(); i++) {
        const arithmetic_def *arithmetic = arithmetic_at(i);
        if (arithmetic->verified && arithmetic_claim(arithmetic, op))
            text = json_sprintf("%s %s", json_string_value(text), arithmetic->verified);
    }
    return text;
}

static bool add_example(api_reply *reply, const op_entry *op)
{
    generated_case example;
    op_run run;
    if (!generate_case(reply->ctx, op, &(case_constraints){.is_example = true}, 1, 0, &example) ||
        !run_call(reply->ctx, op, &example.call, &run))
        return false;
    json_object_set_new(reply->root, "elementwise",
                        json_boolean(run_source(&run, 0, 0) != SIZE_MAX));
    json_object_set_new(reply->root, "example", case_json(reply, &example.call, &example.node));
    return true;
}

bool describe_operator(const char *name, api_reply *reply)
{
    const op_entry *op = registry_lookup(name);
    const bool needs_model = op && (op->versions->traits & OP_USES_SESSION);
    op = needs_model ? op : registry_find(reply->ctx, name);
    if (!op)
        return false;
    const op_def *def = registry_default(op);
    reply->subject = op->name;
    reply->root = summary_json(op);
    json_object_update(reply->root, signature_json(reply, op, def));
    json_object_update(reply->root,
                       json_pack("{ss* so so so}", "notes", def->notes, "verified",
                                 verified_json(op, def), "tolerance",
                                 tolerance_json(&def->tolerance), "namesakes", namesakes_json(op)));
    if (op_has_opsets(op))
        json_object_set_new(reply->root, "versions", versions_json(reply, op));
    if (needs_model)
        json_object_set_new(reply->root, "needs_model", json_true());
    return (needs_model || add_example(reply, op)) && ctx_check_memory(reply->ctx);
}
