#include "ops/families/formula.h"

#include <float.h>
#include <math.h>

enum { TABLE_SIZE = 1 << 16, SAMPLES = 1024 };

static bool repays_table(const op_node *node, const elementwise_spec *spec)
{
    size_t size = dtype_size(node->in[0].dtype);
    return !spec->position_matters && size * node->input_count == 2 &&
           dtype_size(node->out[0].dtype) == size && tensor_count(&node->out[0]) >= TABLE_SIZE;
}

bool formula_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const elementwise_spec *spec)
{
    if (!repays_table(node, spec))
        return elementwise_plan(ctx, node, plan, spec);
    const dtype in = node->in[0].dtype, out = node->out[0].dtype;
    const bool of_pairs = node->input_count == 2;
    void *table = ctx_alloc(ctx, TABLE_SIZE, dtype_size(out));
    for (size_t i = 0; table && i < TABLE_SIZE; i++) {
        const uint16_t word = (uint16_t)i;
        const uint8_t bytes[] = {(uint8_t)(i >> 8), (uint8_t)i};
        int32_t codes[] = {(int32_t)element_integer(in, of_pairs ? (const void *)bytes : &word, 0),
                           of_pairs ? (int32_t)element_integer(in, bytes, 1) : 0};
        element_set_bits(out, table, i, (uint64_t)spec->formula(spec->args, codes, 0, NULL));
    }
    const wide_look_ups *look_up = KERNEL(ctx->isa, wide_look_up);
    elementwise_spec tabulated = *spec;
    tabulated.row = of_pairs ? look_up->of_two_bytes : look_up->of_word;
    tabulated.row_args = table;
    return table && elementwise_plan(ctx, node, plan, &tabulated);
}

bool estimate_args_for(const code_estimate *estimate, const code_range *range, estimate_args *args)
{
    /* No term meets more than five FP32 roundings; then the conversion drops up to one unit. */
    double reach = estimate->reach + fabs((double)range->zero_point) + 1;
    double units = ceil((estimate->margin + 5 * 0x1p-24 * reach) * ESTIMATE_ONE) + 2;
    double largest = fmax(fabs(estimate->factors[0]), fabs(estimate->factors[1]));
    if (range->wraps || !(units < ESTIMATE_ONE / 8.0) || !(largest < FLT_MAX / ESTIMATE_ONE))
        return false;
    *args = (estimate_args){
        .offset = (float)((estimate->offset + range->zero_point + 0.5) * ESTIMATE_ONE + units),
        .outward = (float)(estimate->outward * ESTIMATE_ONE),
        .low = ((float)range->min + 0.5f) * ESTIMATE_ONE,
        .high = ((float)range->max + 0.5f) * ESTIMATE_ONE,
        .window = 2 * (int32_t)units,
    };
    for (size_t i = 0; i < 2; i++) {
        args->factors[i] = (float)(estimate->factors[i] * ESTIMATE_ONE);
        args->centres[i] = (float)estimate->centres[i];
    }
    return true;
}

typedef struct {
    estimate_args estimate;
    code_formula *formula;
    const void *args;
    dtype type;
} estimated;

static int32_t ask_formula(const void *args, const row *r, size_t i)
{
    const estimated *e = args;
    const int32_t codes[] = {(int32_t)element_integer(e->type, r->in[0], i),
                             (int32_t)element_integer(e->type, r->in[1], i)};
    return e->formula(e->args, codes, r->position + i, NULL);
}

static int32_t count_doubt(const void *args, const row *r, size_t i)
{
    ++**(size_t *const *)args;
    return 0;
}

/* Scales in a simple ratio, such as 1 to 2, put many results on a tie. */
static bool is_often_in_doubt(row_fn *kernel, estimate_args args)
{
    size_t doubts = 0, *counter = &doubts;
    args.exact = count_doubt;
    args.exact_args = &counter;
    uint8_t codes[2][SAMPLES];
    rng r = {0};
    for (size_t i = 0; i < sizeof codes; i++)
        codes[i % 2][i / 2] = (uint8_t)rng_next(&r);
    kernel(&(row){SAMPLES, {codes[0], codes[1]}, codes[0], &args});
    return doubts > SAMPLES / 100;
}

bool estimated_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const elementwise_spec *spec,
                    const row_kernel *kernel, const code_estimate *estimate,
                    const code_range *range)
{
    estimated *e = ctx_alloc(ctx, 1, sizeof *e);
    if (!e)
        return false;
    elementwise_spec fast = *spec;
    fast.row = kernel->on[range->dtype];
    fast.row_args = &e->estimate;
    if (!fast.row || !estimate_args_for(estimate, range, &e->estimate) ||
        (repays_table(node, spec) && is_often_in_doubt(fast.row, e->estimate)))
        return formula_plan(ctx, node, plan, spec);
    e->estimate.exact = ask_formula;
    e->estimate.exact_args = e;
    e->formula = spec->formula;
    e->args = ctx_copy(ctx, spec->args, spec->args_size);
    e->type = range->dtype;
    return e->args && elementwise_plan(ctx, node, plan, &fast);
}
