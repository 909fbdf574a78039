#include "api/models/choices.h"

#include <string.h>

#include "api/case/profile.h"
#include "api/case/word.h"
#include "api/codecs/json_fields.h"
#include "ops/graph/step.h"

static bool has_operator(const graph_node *node, const char *name)
{
    return name_distance(name, node->op_name) == 0 ||
           name_distance(name, strrchr(node->op_name, '.') + 1) == 0;
}

/* Where there is no multiplier to override, a node follows the rest of the arithmetic. If that is
 * the bare reference, it is left to fall back, so that the reply lists it. */
static op_arithmetic arithmetic_for(const graph_node *node, op_arithmetic chosen)
{
    if (!chosen.is_custom || !node->op || registry_default(node->op)->rescales)
        return chosen;
    const op_arithmetic rest = arithmetic_without_multiplier(&chosen);
    return arithmetic_is_reference(&rest) ? chosen : rest;
}

static bool apply_profile(op_ctx *ctx, case_profile *profile, const graph *g,
                          op_arithmetic *arithmetics)
{
    const tensor *tensors = declared_tensors(ctx, g);
    for (size_t i = 0; tensors && i < g->node_count; i++) {
        const graph_node *node = &g->nodes[i];
        op_arithmetic *own = &arithmetics[g->first_node + i];
        op_call call;
        if (!node->op || node_uses_session(node))
            continue;
        if (!graph_call(ctx, g, i, tensors, own, &call) || !ctx_check_time(ctx))
            return false;
        follow_profile(ctx, profile, node->op, &call, own);
    }
    return tensors != NULL;
}

static bool apply_arithmetic(op_ctx *ctx, const graph_module *module, const char *key,
                             json_t *value, op_arithmetic *arithmetics)
{
    op_arithmetic arithmetic;
    if (!read_arithmetic(ctx, value, &arithmetic))
        return fail_key(ctx, ctx->error.code, "/arithmetics", key, "%s", ctx->error.message);
    bool is_used = false;
    size_t index = word_as_index(key);
    for (size_t i = 0; i < module->node_count; i++) {
        if (index == NOWHERE ? has_operator(module->nodes[i], key) : index == i) {
            arithmetics[i] = arithmetic_for(module->nodes[i], arithmetic);
            is_used = true;
        }
    }
    return is_used ? ctx_check_time(ctx)
                   : fail_key(ctx, ERR_MODEL, "/arithmetics", key,
                              "%s is neither an operator of the model nor a node from 0 to %zu",
                              quoted(key).text, module->node_count - 1);
}

bool choose_arithmetics(op_ctx *ctx, const api_case *c, const graph_module *module,
                        op_arithmetic *arithmetics)
{
    json_t *choices = json_field(c->root, "arithmetics");
    if (choices && !json_is_object(choices))
        return fail(
            ctx, ERR_MALFORMED, "/arithmetics",
            "arithmetics must be an object, such as {\"CONV_2D\": \"xnnpack\", \"3\": \"micro\"}");
    for (size_t i = 0; i < module->node_count; i++)
        arithmetics[i] = arithmetic_for(module->nodes[i], c->arithmetic);
    for (size_t i = 0; c->profile && i < module->graph_count; i++)
        if (module->graphs[i] && !apply_profile(ctx, c->profile, module->graphs[i], arithmetics))
            return false;
    for (int by_index = 0; by_index < 2; by_index++) {
        for (void *at = json_object_iter(choices); at; at = json_object_iter_next(choices, at)) {
            const char *key = json_object_iter_key(at);
            if ((word_as_index(key) != NOWHERE) == by_index &&
                !apply_arithmetic(ctx, module, key, json_object_iter_value(at), arithmetics))
                return false;
        }
    }
    return true;
}
