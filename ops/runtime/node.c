#include "ops/runtime/node.h"

#include "ops/runtime/arithmetics.h"
#include "ops/runtime/habits.h"
#include "ops/runtime/lacked.h"
#include "ops/runtime/ports.h"
#include "ops/runtime/quantization.h"

static bool is_in_dialect(const op_entry *op, int opset)
{
    const op_dialect *home = op->home;
    if (home->last_version == 0)
        return true;
    /* An earlier opset serves for an operator that had not changed by the first. */
    if (opset < home->first_version)
        return registry_version(op, opset) == registry_version(op, home->first_version);
    return opset <= home->last_version;
}

static bool choose_version(op_ctx *ctx, const op_entry *op, int opset, op_node *node)
{
    if (!op_has_opsets(op)) {
        node->def = op->versions;
        return opset == 0 ||
               fail(ctx, ERR_ATTRIBUTE, "/opset",
                    "it has one version, and no opset as ONNX operators have; leave it out");
    }
    node->opset = opset != 0 ? opset : op_default_opset(op);
    if (node->opset < 1 || !is_in_dialect(op, node->opset))
        return fail(ctx, ERR_UNSUPPORTED, "/opset", "opserve lacks opset %d; give %d to %d",
                    node->opset, op->home->first_version, op->home->last_version);
    node->def = registry_version(op, node->opset);
    return node->def || fail(ctx, ERR_ATTRIBUTE, "/opset",
                             "it does not exist in opset %d; give opset %d or later", node->opset,
                             op->versions->since);
}

static bool check_session(op_ctx *ctx, const op_node *node)
{
    return ctx->session || !(node->def->traits & OP_USES_SESSION) ||
           fail(ctx, ERR_UNSUPPORTED, "/node",
                "it needs its model's subgraphs or variables, so it cannot run alone; choose "
                "another node");
}

static bool bind_attributes(op_ctx *ctx, const op_call *call, op_node *node)
{
    if (!check_no_attribute_lacked(ctx, node->def, call))
        return false;
    void *fields = ctx_zeroed(ctx, 1, node->def->attrs_size);
    node->attrs = fields;
    node->tolerance = node->def->tolerance;
    return fields && attrs_bind(ctx, node->def->attrs, call->attrs, call->attr_count, fields,
                                &node->attrs_given);
}

static double element_total(const tensor *tensors, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += tensor_is_present(&tensors[i]) ? (double)tensor_count(&tensors[i]) : 0;
    return total;
}

bool node_infer(op_ctx *ctx, const op_entry *op, const op_call *call, op_node *node)
{
    *node = (op_node){.name = op->name, .arithmetic = call->arithmetic};
    if (!choose_version(ctx, op, call->opset, node) || !check_session(ctx, node) ||
        !bind_inputs(ctx, call, node) || !bind_attributes(ctx, call, node) ||
        !bind_arithmetic(ctx, op, node) || !check_input_types(ctx, node) ||
        !bind_outputs(ctx, call, node) || !infer_as_claimed(ctx, node) ||
        !check_outputs(ctx, call, node))
        return error_prefix(ctx, op->name);
    node->work +=
        element_total(node->in, node->input_count) + element_total(node->out, node->output_count);
    return true;
}

static bool check_sizes(op_ctx *ctx, const tensor *tensors, size_t count)
{
    for (const tensor *t = tensors; t < tensors + count; t++) {
        if (!shape_is_known(&t->shape))
            return fail_shape(ctx, t, "%s has shape %s; unknown sizes serve only to infer shapes",
                              quoted(t->name).text, shape_phrase(&t->shape).text);
        if (tensor_bytes(t) > ctx->arena->limit)
            return fail_limit(
                ctx, "max_request_memory", t->path,
                "%s of shape %s takes %s, which passes the limit of %s for one request; "
                "send less",
                quoted(t->name).text, shape_phrase(&t->shape).text,
                bytes_phrase(tensor_bytes(t)).text, bytes_phrase(ctx->arena->limit).text);
    }
    return true;
}

bool node_prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    *plan = (op_plan){0};
    size_t sized_outputs = node->def->traits & OP_SIZES_OUTPUTS ? 0 : node->output_count;
    return (check_sizes(ctx, node->in, node->input_count) &&
            check_sizes(ctx, node->out, sized_outputs) && require_quantization(ctx, node) &&
            ctx_check_work(ctx, node->work) &&
            (node->arithmetic.is_custom ? prepare_with_habits : prepare_as_claimed)(ctx, node,
                                                                                    plan)) ||
           error_prefix(ctx, node->name);
}

bool node_execute(op_ctx *ctx, op_node *node, const op_plan *plan)
{
    if (node->def->traits & OP_SIZES_OUTPUTS)
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): `prepare` has set it */
        return plan->execute(ctx, node, plan->state) || error_prefix(ctx, node->name);
    bool is_empty = !(node->def->traits & OP_HAS_EFFECTS);
    for (tensor *out = node->out; out < node->out + node->output_count; out++) {
        if (!out->data && !tensor_allocate(ctx, out))
            return error_prefix(ctx, node->name);
        is_empty &= tensor_count(out) == 0;
    }
    arena_mark before_scratch = ctx->arena->top;
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): `prepare` has set it */
    bool done = is_empty || plan->execute(ctx, node, plan->state);
    arena_rewind(ctx->arena, before_scratch);
    return done || error_prefix(ctx, node->name);
}

bool node_run(op_ctx *ctx, const op_entry *op, const op_call *call, op_node *node)
{
    op_plan plan;
    return node_infer(ctx, op, call, node) && node_prepare(ctx, node, &plan) &&
           node_execute(ctx, node, &plan);
}
