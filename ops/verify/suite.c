#include "ops/verify/suite.h"

enum {
    CHOSEN_CASES = 20,
    VARIANTS = 12,
    QUANTIZED_VARIANTS = 24,    /* rounding shows in few elements */
    MOST_CHOSEN_WORK = 1 << 20, /* a larger case is not rerun under every hypothesis */
};

/* What is worth having in a suite, though no hypothesis stands for it. */
typedef enum {
    HAS_NAN,
    HAS_INFINITY,
    HAS_NEGATIVE_INFINITY,
    HAS_ZERO,
    HAS_NEGATIVE_ZERO,
    HAS_LOWEST_ZERO_POINT,
    HAS_HIGHEST_ZERO_POINT,
    HAS_SCALAR_OPERAND,
    HAS_BROADCAST, /* and the next three: neither, the first, the second or both operands */
} trait;

static uint32_t special_values(const tensor *t)
{
    uint32_t traits = 0;
    for (size_t i = 0, count = tensor_count(t); dtype_in(t->dtype, ON_FLOATS) && i < count; i++) {
        double value = tensor_real(t, i);
        if (isnan(value))
            traits |= 1u << HAS_NAN;
        else if (isinf(value) || value == 0)
            traits |= 1u << ((value == 0 ? HAS_ZERO : HAS_INFINITY) + (signbit(value) != 0));
    }
    return traits;
}

static uint32_t traits_of(const op_run *run)
{
    const op_node *node = &run->node;
    const tensor *in = node->in;
    size_t count = tensor_count(node->out);
    if (node->input_count == 0 || count < 2)
        return 0;
    uint32_t traits = special_values(in);
    if (tensor_is_quantized(in) && tensor_zero_point(in) == dtype_min(in->dtype))
        traits |= 1u << HAS_LOWEST_ZERO_POINT;
    if (tensor_is_quantized(in) && tensor_zero_point(in) == (int64_t)dtype_max(in->dtype))
        traits |= 1u << HAS_HIGHEST_ZERO_POINT;
    if (node->input_count < 2 || run_source(run, 1, 0) == SIZE_MAX)
        return traits;
    if (tensor_count(&in[0]) == 1 || tensor_count(&in[1]) == 1)
        return traits | 1u << HAS_SCALAR_OPERAND;
    return traits | 1u << (HAS_BROADCAST + (tensor_count(&in[0]) < count) +
                           2 * (tensor_count(&in[1]) < count));
}

/* A cause's first variant counts for more than its others. */
static int worth(const coverage *c)
{
    int total = 2 * __builtin_popcount(c->traits);
    for (size_t i = 0; i < MAX_HYPOTHESES; i++)
        total += __builtin_popcount(c->mistakes.choices[i]) + (c->mistakes.choices[i] ? 4 : 0);
    return total;
}

typedef struct {
    uint64_t variant;
    dtype dtype;
    coverage covered; /* with this case */
    int gain;
    uint64_t rivals; /* how many variants such a case repays drawing */
} candidate;

static bool weigh(op_ctx *ctx, const case_suite *suite, uint64_t variant, candidate *c)
{
    generated_case drawn;
    if (!generate_variant(ctx, suite->op, &suite->constraints, suite->seed, suite->next, variant,
                          &drawn))
        return false;
    const op_node *node = &drawn.node;
    dtype type = node->input_count > 0 ? node->in[0].dtype : node->out[0].dtype;
    op_run run = {suite->op, drawn.call, *node};
    *c = (candidate){variant, type, suite->covered[type]};
    if (node->work > MOST_CHOSEN_WORK)
        return true;
    if (!node_prepare(ctx, node, &run.plan) || !add_exposed(ctx, &run, &c->covered.mistakes))
        return false;
    c->covered.traits |= traits_of(&run);
    c->gain = worth(&c->covered) - worth(&suite->covered[type]);
    c->rivals =
        op_has_arithmetic(node->def, ARITHMETIC_CUSTOM) && dtype_in(node->out[0].dtype, ON_INTEGERS)
            ? QUANTIZED_VARIANTS
            : VARIANTS;
    return true;
}

bool suite_next(op_ctx *ctx, case_suite *suite, generated_case *result)
{
    candidate best = {.gain = -1, .rivals = suite->next < CHOSEN_CASES};
    for (uint64_t variant = 0; variant < best.rivals; variant++) {
        arena_mark before = ctx->arena->top;
        candidate c;
        bool is_weighed = weigh(ctx, suite, variant, &c);
        if (!is_weighed && (variant == 0 || is_out_of_resources(ctx)))
            return false;
        best = is_weighed && c.gain > best.gain ? c : best;
        arena_rewind(ctx->arena, before);
    }
    suite->covered[best.dtype] = best.covered;
    return generate_variant(ctx, suite->op, &suite->constraints, suite->seed, suite->next++,
                            best.variant, result);
}
