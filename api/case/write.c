#include "api/case/write.h"

#include "ops/verify/tolerance.h"

static json_t *table_json(const int16_t *table)
{
    json_t *list = json_array();
    for (size_t i = 0; i < CODE_TABLE_SIZE; i++)
        json_array_append_new(list, json_integer(table[i]));
    return list;
}

/* Each is NULL for the default, so that json_pack leaves the key out. */
static json_t *count_or_null(int count)
{
    return count > 0 ? json_integer(count) : NULL;
}

static json_t *true_or_null(bool flag)
{
    return flag ? json_true() : NULL;
}

static const char *name_or_null(const char *const *names, unsigned choice)
{
    return choice > 0 ? names[choice] : NULL;
}

json_t *arithmetic_json(const op_arithmetic *arithmetic)
{
    const arithmetic_def *base = arithmetic_base(arithmetic);
    const device_habits *habits = &arithmetic->habits;
    if (!arithmetic->is_custom)
        return json_string_nocheck(base->name);
    json_t *object = json_pack(
        "{ss* ss* so* so* ss*}", "base", base == &reference_arithmetic ? NULL : base->name,
        "rounding",
        arithmetic_needs_multiplier(arithmetic) ? rounding_names[arithmetic->rounding] : NULL,
        "multiplier_bits", count_or_null(arithmetic->multiplier_bits), "multiplier_cut",
        true_or_null(arithmetic->cuts_multiplier), "precision",
        name_or_null(precision_names, arithmetic->precision));
    json_object_update_new(
        object, json_pack("{so* so* ss* so* ss* ss* ss* so*}", "accumulator_bits",
                          count_or_null(habits->accumulator_bits), "accumulator_saturates",
                          true_or_null(habits->accumulator_saturates), "clamp",
                          name_or_null(clamp_names, habits->clamp), "in_floats",
                          true_or_null(habits->works_in_floats), "operands",
                          name_or_null(held_precision_names, habits->operands), "sums",
                          name_or_null(held_precision_names, habits->sums), "results",
                          name_or_null(held_precision_names, habits->results), "table",
                          habits->table ? table_json(habits->table) : NULL));
    return object;
}

json_t *tolerance_json(const op_tolerance *tolerance)
{
    if (!tolerance->is_relative)
        return json_pack("{sI}", "ulp", (json_int_t)tolerance->ulps);
    return json_pack("{sf sf so*}", "rtol", tolerance->rtol, "atol", tolerance->atol, "by_terms",
                     tolerance->by_terms ? json_true() : NULL);
}

/* A tab may be a delimiter, so only text that is not UTF-8 is changed. */
static json_t *text_json(api_reply *reply, const char *text)
{
    json_t *exact = json_string(text);
    return exact ? exact : json_printable(reply->ctx, text);
}

static json_t *list_json(api_reply *reply, dtype type, const void *values, size_t count)
{
    return reply_values(
        reply, &(tensor){.dtype = type, .shape = {1, {(int64_t)count}}, .data = (void *)values});
}

json_t *attribute_json(api_reply *reply, const attr_def *def, const attr_value *value)
{
    switch (value->kind) {
    case VALUE_INT:
        return json_integer(value->integer);
    case VALUE_BOOL:
        return json_boolean(value->integer);
    case VALUE_TEXT:
        return text_json(reply, value->text);
    case VALUE_INTS:
        return list_json(reply, DT_I64, value->ints.values, value->ints.count);
    case VALUE_REALS:
        return list_json(reply, DT_F64, value->reals.values, value->reals.count);
    case VALUE_TENSOR: {
        bool is_binary = reply->is_binary;
        reply->is_binary = false; /* only inputs and outputs travel as bytes */
        json_t *object = reply_tensor(reply, value->tensor);
        reply->is_binary = is_binary;
        return object;
    }
    default:
        return def && (def->type == ATTR_F32 || def->type == ATTR_ANY_F32)
                   ? json_element(DT_F32, &(float){(float)value->real}, 0)
                   : json_double(value->real);
    }
}

static json_t *tensors_json(api_reply *reply, const tensor *tensors, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(
            list, tensor_is_present(&tensors[i]) ? reply_tensor(reply, &tensors[i]) : json_null());
    return list;
}

json_t *case_json(api_reply *reply, const op_call *call, const op_node *node)
{
    json_t *c = json_pack("{ss}", "op", node->name), *attrs = json_object();
    if (node->opset > 0)
        json_object_set_new(c, "opset", json_integer(node->opset));
    if (!arithmetic_is_reference(&node->arithmetic))
        json_object_set_new(c, "arithmetic", arithmetic_json(&node->arithmetic));
    for (const attr_value *a = call->attrs; a && a < call->attrs + call->attr_count; a++)
        json_object_set_new(attrs, a->name,
                            attribute_json(reply, attr_find(node->def->attrs, a->name), a));
    if (call->attr_count > 0)
        json_object_set_new(c, "attributes", attrs);
    json_object_set_new(c, "inputs", tensors_json(reply, node->in, call->input_count));
    json_object_set_new(c, "outputs", tensors_json(reply, node->out, node->output_count));
    const op_tolerance *tolerances = output_tolerances(reply->ctx, node, NULL);
    json_object_set_new(c, "tolerance", tolerances ? tolerance_json(tolerances) : NULL);
    return c;
}

void reply_about(api_reply *reply, const json_t *case_root, const op_node *node)
{
    reply->subject = node->name;
    reply->root = json_object();
    json_t *id = json_object_get(case_root, "id");
    if (id)
        json_object_set(reply->root, "id", id);
    json_object_set_new_nocheck(reply->root, "op", json_string_nocheck(node->name));
    json_object_set_new_nocheck(reply->root, "arithmetic", arithmetic_json(&node->arithmetic));
    if (node->opset > 0)
        json_object_set_new(reply->root, "opset", json_integer(node->opset));
}

void reply_outputs(api_reply *reply, const tensor *outputs, size_t count)
{
    reply->outputs = outputs;
    reply->output_count = count;
    json_object_set_new_nocheck(reply->root, "outputs", tensors_json(reply, outputs, count));
}
