#include <math.h>

#include "ops/families/contraction/tiling.h"
#include "ops/families/own_sums.h"

size_t contraction_channels(const op_node *node, const contraction *c)
{
    return tensor_count(&node->out[0]) == 0 ? 0 : c->groups * c->columns;
}

void contraction_add_bias(contraction *c, const op_node *node, size_t port)
{
    c->has_bias = port < node->input_count && tensor_is_present(&node->in[port]);
    c->bias_port = port;
}

static bool is_pointwise(const window_axis *a, int64_t spread)
{
    return a->kernel == 1 && a->stride == 1 && spread == 1 && a->before == 0 &&
           a->input == a->output;
}

/* Makes the window a forward one, with as few axes as it can have. */
static void restate_window(contraction_plan *p)
{
    window *w = &p->c.window;
    int rank = 0;
    p->taps = p->c.depth > 0;
    p->positions = 1;
    for (int i = 0; i < w->rank; i++) {
        window_axis a = w->axes[i];
        int64_t spread = p->c.is_transposed ? a.stride : 1;
        if (p->c.is_transposed) {
            a.before = window_extent(&a) - 1 - a.before;
            a.stride = 1;
        }
        p->taps *= (size_t)a.kernel;
        p->positions *= (size_t)a.output;
        window_axis *last = &w->axes[rank > 0 ? rank - 1 : 0];
        bool follows_pointwise = rank > 0 && is_pointwise(last, p->spread[rank - 1]);
        if (follows_pointwise && is_pointwise(&a, spread)) {
            last->input = last->output *= a.output;
            continue;
        }
        rank -= follows_pointwise && last->output == 1;
        p->spread[rank] = spread;
        w->axes[rank++] = a;
    }
    w->rank = rank;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const contraction_plan *p = state;
    const packed_weights *weights = p->weights;
    if (p->tiling && !weights && !(weights = pack_weights(ctx, node, p, false)))
        return false;
    if (!weights || !weights->suit_tiles)
        return run_elements(ctx, node, p, 0);
    size_t tail = p->integers.tail;
    return run_tiles(ctx, node, p, weights) &&
           (tail == 0 || run_elements(ctx, node, p, tensor_count(&node->out[0]) - tail));
}

static bool bound_sums(op_ctx *ctx, const op_node *node, const void *state, double *const *atols)
{
    contraction_plan plain = *(const contraction_plan *)state;
    plain.floats =
        (float_recipe){fabsf(plain.floats.alpha), fabsf(plain.floats.beta), -INFINITY, INFINITY};
    plain.weights = NULL; /* so that their magnitudes are packed */
    return bound_linear_sums(ctx, node, &(op_plan){&plain, execute},
                             (double)plain.taps * (double)plain.c.depth, atols[0]);
}

static bool complete_plan(op_ctx *ctx, const op_node *node, op_plan *plan,
                          const contraction_plan *draft)
{
    contraction_plan *p = ctx_copy(ctx, draft, sizeof *draft);
    *plan = (op_plan){p, execute, trace_contraction, draft->is_float ? bound_sums : NULL};
    if (!p || tensor_count(&node->out[0]) == 0)
        return p != NULL;
    p->c.reads_padding &= !p->c.is_transposed;
    restate_window(p);
    if (!choose_tiling(ctx, node, p, tiles_of(ctx->isa)))
        return false;
    bool are_constant =
        node->in[p->c.weights.port].data && (!p->c.has_bias || node->in[p->c.bias_port].data);
    return !p->tiling || !are_constant || (p->weights = pack_weights(ctx, node, p, true));
}

bool float_contraction_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const contraction *c,
                            float_recipe recipe)
{
    const own_sums *own = arithmetic_base(&node->arithmetic)->sums;
    *plan = (op_plan){0};
    if (own && own->plan_floats && !own->plan_floats(ctx, node, plan, c, recipe))
        return false;
    return plan->execute ||
           complete_plan(ctx, node, plan,
                         &(contraction_plan){.c = *c, .is_float = true, .floats = recipe});
}

bool integer_contraction_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const contraction *c,
                              const integer_recipe *recipe)
{
    const own_sums *own = arithmetic_base(&node->arithmetic)->sums;
    *plan = (op_plan){0};
    if (own && own->plan_integers && !own->plan_integers(ctx, node, plan, c, recipe))
        return false;
    contraction_plan p = {.c = *c, .integers = *recipe};
    p.c.reads_padding = (node->arithmetic.faults & FAULT_ZERO_PADDING) != 0;
    return plan->execute || complete_plan(ctx, node, plan, &p);
}

bool number_contraction_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const contraction *c,
                             float_recipe recipe)
{
    dtype type = node->out[0].dtype;
    if (dtype_in(type, ON_FLOATS))
        return float_contraction_plan(ctx, node, plan, c, recipe);
    return integer_contraction_plan(ctx, node, plan, c,
                                    &(integer_recipe){.sums_in_64_bits = dtype_size(type) == 8});
}

void contraction_estimate(op_ctx *ctx, op_node *node, const tensor *input, const tensor *weights,
                          const tensor *bias, double terms)
{
    node->work = (double)tensor_count(&node->out[0]) * terms;
    dtype type = input->dtype;
    if (!dtype_in(type, ON_FLOATS))
        return;
    node->tolerance.rtol = type == DT_F16    ? 0x1p-10
                           : type == DT_BF16 ? 0x1p-7
                           : type == DT_F64  ? 2e-14
                                             : 1e-5;
}

const contraction_plan *contraction_plan_of(const op_plan *plan)
{
    return plan->execute == execute ? plan->state : NULL;
}
