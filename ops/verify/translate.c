#include "ops/verify/translate.h"

#include <string.h>

#include "ops/families/lanes.h"
#include "ops/verify/match.h"

/* Dialects spell one name as keepdims and as keep_dims. */
static const attr_def *attr_like(const op_def *def, const char *name)
{
    for (const attr_def *attr = def->attrs; attr && attr->name; attr++)
        if (name_distance(attr->name, name) == 0)
            return attr;
    return NULL;
}

static size_t port_named(const port_def *ports, const char *name)
{
    for (size_t i = 0; i < port_count(ports); i++)
        if (strcmp(ports[i].name, name) == 0)
            return i;
    return SIZE_MAX;
}

/* Sizes and axes are INT32 in some dialects and INT64 in others. */
static bool suit_port(op_ctx *ctx, const op_def *to, size_t position, tensor *t)
{
    const port_def *port = port_at(to->inputs, position);
    dtype_set accepted = to->types[port->type].accepted;
    if (!(port->flags & PORT_VALUE) || !dtype_in(t->dtype, (ON_I32 | ON_I64) & ~accepted))
        return true;
    tensor before = *t;
    t->dtype = t->dtype == DT_I32 ? DT_I64 : DT_I32;
    if (!tensor_allocate(ctx, t))
        return false;
    for (size_t i = 0; i < tensor_count(t); i++) {
        int64_t value = tensor_integer(&before, i);
        value = value < INT32_MIN ? INT32_MIN : value > INT32_MAX ? INT32_MAX : value;
        element_set_bits(t->dtype, t->data, i, (uint64_t)value);
    }
    return true;
}

static bool input_to_attribute(op_ctx *ctx, const tensor *t, const attr_def *def, op_call *call)
{
    size_t count = tensor_count(t);
    int64_t *values = ctx_alloc(ctx, count, sizeof *values);
    if (!values)
        return false;
    lane_convert(ctx->isa, t->dtype, DT_I64, count, t->data, values);
    call_set(call, def->type == ATTR_INT && count == 1
                       ? (attr_value){def->name, VALUE_INT, .integer = *values}
                       : (attr_value){def->name, VALUE_INTS, .ints = {count, values}});
    return true;
}

static bool translate_inputs(op_ctx *ctx, const op_run *from, const op_def *to, op_call *call)
{
    for (size_t i = 0; i < from->call.input_count; i++) {
        tensor t = from->call.inputs[i];
        const port_def *port = port_at(from->node.def->inputs, i);
        const attr_def *def = attr_like(to, port->name);
        if (def && dtype_in(t.dtype, ON_INTEGERS)) {
            if (!input_to_attribute(ctx, &t, def, call))
                return false;
            continue;
        }
        /* Dialects agree on an operator's first list of sizes or axes, but not on further ones. */
        if (i > 1 && (port->flags & PORT_VALUE) && tensor_is_present(&t) &&
            port_named(to->inputs, port->name) != call->input_count)
            return fail(ctx, ERR_UNSUPPORTED, "", "it has no counterpart of the input %s",
                        port->name);
        if (def && tensor_is_present(&t) && tensor_count(&t) == 1) {
            call_set(call, (attr_value){def->name, VALUE_REAL, .real = tensor_real(&t, 0)});
            continue;
        }
        t.name = NULL;
        if (to->inputs && !suit_port(ctx, to, call->input_count, &t))
            return false;
        call->inputs[call->input_count++] = t;
    }
    return true;
}

static bool attribute_to_input(op_ctx *ctx, const attr_value *value, const op_def *to,
                               size_t position, op_call *call)
{
    bool is_list = value->kind == VALUE_INTS;
    size_t count = is_list ? value->ints.count : 1;
    tensor *t = &call->inputs[position];
    call->input_count = position >= call->input_count ? position + 1 : call->input_count;
    if (value->kind == VALUE_REAL) {
        dtype type = dtype_in(call->inputs->dtype, ON_FLOATS) ? call->inputs->dtype : DT_F32;
        *t = (tensor){.path = "/attributes", .dtype = type};
        if (tensor_allocate(ctx, t))
            element_set_real(type, t->data, 0, value->real);
        return t->data != NULL;
    }
    *t = (tensor){.path = "/attributes", .dtype = DT_I64, .shape = {is_list, {(int64_t)count}}};
    t->data = ctx_copy(ctx, is_list ? value->ints.values : &value->integer, tensor_bytes(t));
    return t->data && suit_port(ctx, to, position, t);
}

static bool has_default_value(op_ctx *ctx, const op_node *node, const attr_def *def)
{
    if (!node_has_attr(node, def->name))
        return true;
    void *fields = ctx_zeroed(ctx, 1, node->def->attrs_size);
    if (!def->fallback || !fields ||
        !attr_store(ctx, def, &(attr_value){def->name, VALUE_TEXT, .text = def->fallback}, fields))
        return false;
    attr_value usual = attr_load(def, fields), own = attr_load(def, node->attrs);
    return own.kind == VALUE_TEXT ? strcmp(own.text, usual.text) == 0
           : own.kind == VALUE_REAL
               ? own.real == usual.real
               : (own.kind == VALUE_INT || own.kind == VALUE_BOOL) && own.integer == usual.integer;
}

static bool translate_attribute(op_ctx *ctx, const op_node *from, const attr_def *def,
                                const op_def *to, op_call *call)
{
    attr_value value = attr_load(def, from->attrs);
    const attr_def *twin = def->role ? attr_with_role(to, def->role) : NULL;
    twin = twin ? twin : attr_like(to, def->name);
    size_t position = port_named(to->inputs, def->name);
    if (twin) {
        /* Each dialect has its own name for no activation, and all put it first. */
        if (twin->role == ROLE_ACTIVATION && strcmp(value.text, def->names[0]) == 0)
            value.text = twin->names[0];
        value.name = twin->name;
        value.kind = value.kind == VALUE_BOOL ? VALUE_INT : value.kind;
        call_set(call, value);
        return true;
    }
    if (position != SIZE_MAX &&
        (value.kind == VALUE_INTS || value.kind == VALUE_INT || value.kind == VALUE_REAL))
        return attribute_to_input(ctx, &value, to, position, call);
    return has_default_value(ctx, from, def) ||
           fail(ctx, ERR_UNSUPPORTED, "", "it has no counterpart of the attribute %s", def->name);
}

bool translate_call(op_ctx *ctx, const op_run *from, const op_def *to, op_call *call)
{
    const op_node *node = &from->node;
    size_t attr_room = 0;
    while (to->attrs && to->attrs[attr_room].name)
        attr_room++;
    *call = (op_call){
        .attrs = ctx_alloc(ctx, attr_room, sizeof(attr_value)),
        .inputs = ctx_zeroed(ctx, from->call.input_count + port_count(to->inputs), sizeof(tensor)),
        .outputs = ctx_copy(ctx, node->out, node->output_count * sizeof(tensor)),
        .output_count = node->output_count};
    if (!call->attrs || !call->inputs || !call->outputs || !translate_inputs(ctx, from, to, call))
        return false;
    for (size_t i = 0; i < call->output_count; i++)
        call->outputs[i].name = NULL;
    for (const attr_def *def = node->def->attrs; def && def->name; def++)
        if ((def->fallback || node_has_attr(node, def->name)) &&
            !translate_attribute(ctx, node, def, to, call))
            return false;
    return true;
}
