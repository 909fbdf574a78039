#include "api/case/call.h"

#include <stdlib.h>
#include <string.h>

#include "api/case/profile.h"

size_t port_position(const port_def *ports, const char *name)
{
    for (size_t i = 0; name && ports && ports[i].name; i++) {
        size_t length = strlen(ports[i].name);
        if (strncmp(name, ports[i].name, length) != 0)
            continue;
        const char *rest = name + length;
        if (!*rest)
            return i;
        size_t digits = strspn(rest + 1, "0123456789");
        if ((ports[i].flags & PORT_VARIADIC) && *rest == '_' && digits > 0 && digits < 8 &&
            !rest[1 + digits])
            return i + strtoul(rest + 1, NULL, 10);
    }
    return SIZE_MAX;
}

static bool all_name_ports(const port_def *ports, const case_tensor *tensors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!tensors[i].is_null &&
            port_position(ports, tensors[i].tensor.name) >= count + port_count(ports))
            return false;
    return true;
}

/* The tensors by port, with NULL in the gaps; `count` becomes the length of that list. */
static case_tensor **arrange(op_ctx *ctx, const port_def *ports, case_tensor *tensors,
                             size_t *count)
{
    size_t given = *count;
    bool by_name = all_name_ports(ports, tensors, given);
    case_tensor **placed = ctx_zeroed(ctx, given + port_count(ports), sizeof(case_tensor *));
    *count = by_name ? 0 : given;
    for (size_t i = 0; placed && i < given; i++) {
        const tensor *t = &tensors[i].tensor;
        size_t named = port_position(ports, t->name), at = by_name ? named : i;
        if (tensors[i].is_null)
            continue;
        if (placed[at] || (named != SIZE_MAX && named != at)) {
            phrase names = {0};
            for (size_t k = 0; ports[k].name; k++)
                phrase_add_item(&names, k, port_count(ports), "and", ports[k].name);
            error_set(ctx, ERR_INPUT_COUNT, t->path, "name",
                      "%s is %s; name the tensors %s, each once, or give them in that order",
                      quoted(t->name).text, by_name ? "given twice" : "out of place", names.text);
            return NULL;
        }
        placed[at] = &tensors[i];
        *count = at >= *count ? at + 1 : *count;
    }
    return placed;
}

static bool load_input(op_ctx *ctx, case_tensor *t, value_need need)
{
    if (!case_tensor_load(ctx, t, &(tensor){.dtype = DT_F32, .shape.rank = RANK_UNKNOWN}))
        return false;
    if (!t->tensor.data && need == VALUES_REQUIRED)
        return fail_data(ctx, &t->tensor, "%s has no data; give its values", t->tensor.path);
    return t->has_shape || t->tensor.data ||
           fail_shape(ctx, &t->tensor, "%s has no shape; give one, or [-2] for an unknown rank",
                      t->tensor.path);
}

/* Python's lists and numbers arrive as attributes, and some of ONNX's attributes became inputs. */
static bool check_no_input_is_attribute(op_ctx *ctx, const op_def *def, const op_call *call)
{
    for (const attr_value *attr = call->attrs; attr < call->attrs + call->attr_count; attr++)
        if (port_position(def->inputs, attr->name) != SIZE_MAX &&
            !attr_find(def->attrs, attr->name))
            return fail_attribute(ctx, attr->name,
                                  "there is no attribute %s, but an input of that name; give it "
                                  "among the inputs, in Python as an array",
                                  quoted(attr->name).text);
    return true;
}

static bool bind_tensors(op_ctx *ctx, api_case *c, value_need need, case_call *result)
{
    const op_def *def = registry_version(result->op, c->opset);
    def = def ? def : result->op->versions;
    op_call *call = &result->call;
    if (!check_no_input_is_attribute(ctx, def, call))
        return false;
    case_tensor **inputs = arrange(ctx, def->inputs, c->inputs, &call->input_count);
    result->outputs = inputs ? arrange(ctx, def->outputs, c->outputs, &call->output_count) : NULL;
    if (!result->outputs)
        return false;
    call->inputs = ctx_zeroed(ctx, call->input_count + call->output_count, sizeof(tensor));
    if (!call->inputs)
        return false;
    call->outputs = call->inputs + call->input_count;
    for (size_t i = 0; i < call->input_count; i++) {
        if (inputs[i] && !load_input(ctx, inputs[i], need))
            return false;
        if (inputs[i])
            call->inputs[i] = inputs[i]->tensor;
    }
    for (size_t i = 0; i < call->output_count; i++)
        if (result->outputs[i])
            call->outputs[i] = result->outputs[i]->tensor;
    return true;
}

bool case_to_call(op_ctx *ctx, api_case *c, value_need need, case_call *result)
{
    if (!c->op)
        return fail(
            ctx, ERR_MALFORMED, "/op",
            "the case names no operator; add a key such as \"op\": \"mindspore.LeakyRelu\"");
    *result = (case_call){.op = registry_find(ctx, c->op),
                          .call = {.opset = c->opset,
                                   .arithmetic = c->arithmetic,
                                   .attrs = c->attrs,
                                   .attr_count = c->attr_count,
                                   .input_count = c->input_count,
                                   .output_count = c->output_count}};
    if (!result->op)
        return false;
    if (!bind_tensors(ctx, c, need, result))
        return error_prefix(ctx, result->op->name);
    if (c->profile)
        follow_profile(ctx, c->profile, result->op, &result->call, &result->call.arithmetic);
    return true;
}
