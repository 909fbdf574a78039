/* A sum of one term has the same bits in any order, so those probes give the precision of operands
 * and results exactly. Longer sums then show by the size of their errors whether the running sum is
 * as narrow as the result. */
#include <math.h>

#include "ops/verify/identify/fit.h"

/* Another order of summation may make the errors so many times larger or smaller. */
enum { ORDER_MARGIN = 8 };

/* The root mean square of the differences; infinite if the arithmetic refuses the probe. */
static double distance(op_ctx *ctx, const probe *p, const op_arithmetic *arithmetic,
                       const tensor *from)
{
    const arena_mark before = ctx->arena->top;
    op_call call = p->run.call;
    call.arithmetic = *arithmetic;
    op_node node;
    double squares = node_run(ctx, p->run.op, &call, &node) ? 0 : INFINITY;
    const size_t count = tensor_count(from);
    for (size_t i = 0; isfinite(squares) && i < count; i++) {
        const double difference = tensor_real(node.out, i) - tensor_real(from, i);
        squares += difference * difference;
    }
    arena_rewind(ctx->arena, before);
    return sqrt(squares / (double)count);
}

static op_arithmetic held_as(held_precision operands, held_precision sums, held_precision results)
{
    const bool is_plain =
        operands == HELD_AS_FP32 && sums == HELD_AS_FP32 && results == HELD_AS_FP32;
    return (op_arithmetic){.is_custom = !is_plain,
                           .habits = {.operands = operands, .sums = sums, .results = results}};
}

static double unit_roundoff(held_precision precision)
{
    return precision == HELD_AS_FP32 ? 0x1p-24 : precision == HELD_AS_BF16 ? 0x1p-8 : 0x1p-11;
}

/* The terms are below 1, so a sum of n of them is near the root of n, and each addition rounds it.
 */
static double usual_error(const probe *p, held_precision sums)
{
    return unit_roundoff(sums) * p->run.node.work / (double)tensor_count(p->observed);
}

bool float_sums_agree(op_ctx *ctx, const probe *p, const op_arithmetic *arithmetic)
{
    const device_habits *habits = &arithmetic->habits;
    const op_arithmetic exact = held_as(habits->operands, HELD_AS_FP32, HELD_AS_FP32);
    const double rounded_once = distance(ctx, p, &exact, p->observed);
    return rounded_once <= usual_error(p, habits->sums) + usual_error(p, habits->results);
}

static size_t count_product_errors(op_ctx *ctx, const subject *s, const op_arithmetic *arithmetic)
{
    size_t errors = 0;
    for (const probe *p = s->seen; p; p = p->next) {
        const size_t wrong = p->design == DESIGN_PRODUCTS
                                 ? count_differences(ctx, p, arithmetic, p->observed, NULL)
                                 : 0;
        errors += wrong == CANNOT_RUN ? tensor_count(p->observed) : wrong;
    }
    return errors;
}

/* A wide running sum leaves nearly every result as ours is. A narrow one, in whatever order, moves
 * about as many as ours does when it is narrow. */
static bool has_narrow_sums(op_ctx *ctx, const subject *s, const device_habits *found)
{
    const op_arithmetic wide = held_as(found->operands, HELD_AS_FP32, found->results);
    const op_arithmetic narrow = held_as(found->operands, found->results, found->results);
    double device_error = 0, apart = 0;
    for (const probe *p = s->seen; p; p = p->next) {
        const arena_mark before = ctx->arena->top;
        op_call call = p->run.call;
        call.arithmetic = narrow;
        op_node node;
        if (p->design != DESIGN_PRODUCTS && node_run(ctx, p->run.op, &call, &node)) {
            apart += distance(ctx, p, &wide, node.out);
            device_error += distance(ctx, p, &wide, p->observed);
        }
        arena_rewind(ctx->arena, before);
    }
    return device_error > apart / ORDER_MARGIN;
}

bool fit_floats(op_ctx *ctx, subject *s)
{
    size_t least = SIZE_MAX;
    static const held_precision tried[] = {HELD_AS_FP32, HELD_AS_FP16, HELD_AS_BF16, HELD_AS_TF32};
    for (size_t i = 0; i < COUNT_OF(tried) * COUNT_OF(tried); i++) {
        const op_arithmetic candidate =
            held_as(tried[i / COUNT_OF(tried)], HELD_AS_FP32, tried[i % COUNT_OF(tried)]);
        const size_t errors = count_product_errors(ctx, s, &candidate);
        if (errors < least) {
            least = errors;
            s->best = candidate;
        }
    }
    device_habits *found = &s->best.habits;
    if (found->results != HELD_AS_FP32 && has_narrow_sums(ctx, s, found))
        found->sums = found->results;
    return !ctx_is_exhausted(ctx);
}
