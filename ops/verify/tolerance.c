#include "ops/verify/tolerance.h"

#include "ops/runtime/node.h"

static bool has_input_values(const op_node *node)
{
    for (const tensor *in = node->in; in < node->in + node->input_count; in++)
        if (tensor_is_present(in) && !in->data)
            return false;
    return true;
}

/* Leaves `*atols` NULL if the node sums no floats. */
static bool find_atols(op_ctx *ctx, const op_node *node, double ***atols)
{
    *atols = NULL;
    if (!dtype_in(node->out[0].dtype, ON_FLOATS | ON_C64) || !has_input_values(node))
        return true;
    double **each = ctx_alloc(ctx, node->output_count, sizeof *each);
    if (!each)
        return false;
    size_t elements = 0;
    for (size_t i = 0; i < node->output_count; i++) {
        elements += tensor_count(&node->out[i]);
        if (!(each[i] = ctx_zeroed(ctx, tensor_count(&node->out[i]), sizeof(double))))
            return false;
    }
    arena_mark before_scratch = ctx->arena->top;
    op_plan plan;
    bool done = node_prepare(ctx, node, &plan);
    if (done && plan.bound_sums && elements > 0) {
        done = plan.bound_sums(ctx, node, plan.state, each);
        *atols = each;
    }
    arena_rewind(ctx->arena, before_scratch);
    return done;
}

static double largest_atol(const op_node *node, double *const *atols)
{
    double largest = 0;
    for (size_t i = 0; i < node->output_count; i++)
        for (size_t at = 0, count = tensor_count(&node->out[i]); at < count; at++)
            largest = atols[i][at] > largest ? atols[i][at] : largest;
    return largest;
}

/* Makes the largest one `wanted`, and keeps their proportions. */
static void rescale_atols(const op_node *node, double *const *atols, double largest, double wanted)
{
    for (size_t i = 0; i < node->output_count; i++)
        for (size_t at = 0, count = tensor_count(&node->out[i]); at < count; at++)
            atols[i][at] = atols[i][at] / largest * wanted;
}

const op_tolerance *output_tolerances(op_ctx *ctx, const op_node *node, const op_tolerance *stated)
{
    op_tolerance common = stated ? *stated : node->tolerance;
    op_tolerance *each = ctx_alloc(ctx, node->output_count, sizeof *each);
    double **atols = NULL;
    if (!each || (common.by_terms && !find_atols(ctx, node, &atols)))
        return NULL;
    common.by_terms = atols != NULL;
    if (atols) {
        double largest = largest_atol(node, atols);
        if (common.atol == 0)
            common.atol = largest;
        if (common.atol != largest)
            rescale_atols(node, atols, largest, common.atol);
    }
    for (size_t i = 0; i < node->output_count; i++) {
        common.atols = atols ? atols[i] : NULL;
        each[i] =
            stated || dtype_in(node->out[i].dtype, ON_FLOATS | ON_C64) ? common : (op_tolerance){0};
    }
    return each;
}
