#include "ops/runtime/profile.h"

#include <string.h>

static const op_def *version_of(const op_entry *op, const op_call *call)
{
    const op_def *def = registry_version(op, call->opset);
    return def ? def : op->versions;
}

node_kind kind_of_call(const op_entry *op, const op_call *call)
{
    const port_def *ports = version_of(op, call)->inputs;
    node_kind kind = {op};
    size_t found = 0;
    for (size_t i = 0; ports && i < call->input_count && found < KIND_OPERANDS; i++) {
        const tensor *t = &call->inputs[i];
        if (!tensor_is_present(t) || (port_at(ports, i)->flags & (PORT_VALUE | PORT_OPTIONAL)))
            continue;
        kind.operands[found++] = t->dtype;
        kind.is_per_channel |= t->quant.count > 1;
    }
    return kind;
}

bool kinds_equal(const node_kind *a, const node_kind *b)
{
    return a->op == b->op && a->operands[0] == b->operands[0] && a->operands[1] == b->operands[1] &&
           a->is_per_channel == b->is_per_channel;
}

phrase kind_phrase(const node_kind *kind)
{
    phrase p = {0};
    phrase_add(&p, "%s", kind->op->name);
    for (size_t i = 0; i < KIND_OPERANDS && kind->operands[i] != DT_NONE; i++)
        if (i == 0 || kind->operands[i] != kind->operands[0])
            phrase_add(&p, " %s %s", i == 0 ? "on" : "and", dtype_name(kind->operands[i]));
    phrase_add(&p, "%s", kind->is_per_channel ? " per channel" : "");
    return p;
}

bool setting_of_call(const op_call *call, table_setting *setting)
{
    const tensor *in = call->inputs, *out = call->outputs;
    if (call->input_count == 0 || call->output_count == 0 || in->quant.count != 1 ||
        out->quant.count != 1)
        return false;
    *setting = (table_setting){{tensor_scale(in), tensor_zero_point(in)},
                               {tensor_scale(out), tensor_zero_point(out)},
                               call->attrs,
                               call->attr_count};
    return true;
}

static bool meanings_equal(code_meaning a, code_meaning b)
{
    return a.scale == b.scale && a.zero_point == b.zero_point;
}

/* With the defaults filled in. The attributes of an 8-bit function are all single numbers. */
static bool attributes_equal(op_ctx *ctx, const op_def *def, const table_setting *a,
                             const table_setting *b)
{
    const arena_mark before = ctx->arena->top;
    void *first = ctx_zeroed(ctx, 1, def->attrs_size),
         *second = ctx_zeroed(ctx, 1, def->attrs_size);
    uint32_t given;
    const bool are_equal = first && second &&
                           attrs_bind(ctx, def->attrs, a->attrs, a->attr_count, first, &given) &&
                           attrs_bind(ctx, def->attrs, b->attrs, b->attr_count, second, &given) &&
                           memcmp(first, second, def->attrs_size) == 0;
    arena_rewind(ctx->arena, before);
    return are_equal;
}

static bool has_setting(op_ctx *ctx, const op_entry *op, const op_call *call,
                        const table_setting *wanted)
{
    table_setting own;
    return setting_of_call(call, &own) && meanings_equal(own.input, wanted->input) &&
           meanings_equal(own.output, wanted->output) &&
           attributes_equal(ctx, version_of(op, call), &own, wanted);
}

static bool covers_kind(const profile_rule *rule, const node_kind *kind)
{
    for (size_t i = 0; i < KIND_OPERANDS; i++)
        if (rule->kind.operands[i] != DT_NONE && rule->kind.operands[i] != kind->operands[i])
            return false;
    return rule->kind.op == kind->op &&
           (rule->takes_any_scales || rule->kind.is_per_channel == kind->is_per_channel);
}

const profile_rule *find_rule(op_ctx *ctx, const profile_rule *rules, size_t count,
                              const op_entry *op, const op_call *call)
{
    const node_kind kind = kind_of_call(op, call);
    for (size_t i = 0; i < count; i++)
        if (covers_kind(&rules[i], &kind) &&
            (!rules[i].setting || has_setting(ctx, op, call, rules[i].setting)))
            return &rules[i];
    return NULL;
}
