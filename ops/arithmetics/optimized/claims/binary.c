/* 8-bit ADD and MUL, whose vector loops round and wrap unlike their scalar tails. */
#include "ops/arithmetics/takes.h"
#include "ops/dialects/tflite/shared/parts.h"
#include "ops/dialects/tflite/shared/sum.h"

/* Blocks of `size` within the runs that the kernels make of a broadcast, and whether each run
 * repeats one element of an input. A pattern with no such runs has a size of 0. */
static vector_blocks broadcast_blocks(const op_node *node, size_t size, bool *repeats_one)
{
    /* From the last axis, the kernels take five stretches: equal sizes, `a` repeated, equal, `b`
     * repeated, equal. `a` is the input that is repeated first. */
    const shape *a = &node->in[0].shape, *b = &node->in[1].shape;
    const int rank = node->out[0].shape.rank;
    size_t stretches[5] = {1, 1, 1, 1, 1};
    int back = 0;
    for (int i = 0; i < 5; i++) {
        if (i == 1 && size_from_end(a, back) != 1) {
            a = &node->in[1].shape;
            b = &node->in[0].shape;
        }
        for (; back < rank; back++) {
            int64_t in_a = size_from_end(a, back), in_b = size_from_end(b, back);
            if (i == 1 ? in_a != 1 : i == 3 ? in_b != 1 : in_a != in_b)
                break;
            stretches[i] *= (size_t)size_from_end(&node->out[0].shape, back);
        }
    }
    *repeats_one = stretches[0] == 1;
    return (vector_blocks){stretches[*repeats_one ? 1 : 0], back == rank ? size : 0};
}

/* ADD rescales its inputs more cheaply where it has whole vectors. */
static bool add_vector_loop(op_ctx *ctx, const op_node *node, code_sum *sum)
{
    bool repeats_one;
    sum->blocks = broadcast_blocks(node, vector_lanes(node, DT_I16), &repeats_one);
    const bool shifts_first = node->in[0].dtype == DT_I8 && !repeats_one;
    sum->blocks.size *= shifts_first ? 2 : 1;
    for (size_t i = 0; i < 2; i++) {
        rescaler *r = &sum->block_inputs[i];
        *r = rescaler_for(&node->arithmetic, shifts_first ? ROUND_HALF_UP : ROUND_DOUBLE,
                          sum->inputs[i].real);
        if (node->arithmetic.rounding == ROUND_NATIVE && !shifts_first)
            r->quirk = QUIRK_BARE_SHIFT;
        if (shifts_first && r->shift < -sum->left_shift && in_vector_block(sum->blocks, 0))
            return fail(ctx, ERR_UNSUPPORTED, "/arithmetic",
                        "opserve cannot reproduce the optimized kernel where one input's scale is "
                        "over 2^20 times the other's; give another arithmetic");
    }
    return true;
}

static bool prepare_add(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    code_sum sum;
    return general_sum(ctx, node, false, &sum) && require_below_one(ctx, node, &sum.output) &&
           add_vector_loop(ctx, node, &sum) && code_sum_plan(ctx, node, plan, &sum);
}

static bool prepare_mul(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const bool is_signed = node->in[0].dtype == DT_I8;
    bool repeats_one;
    code_wrapping wrapping = {
        broadcast_blocks(node, vector_lanes(node, is_signed ? DT_I8 : DT_I16), &repeats_one)};
    wrapping.saturates_first = is_signed || !repeats_one;
    return product_codes_plan(ctx, node, plan, wrapping);
}

const op_claim optimized_binary_claims[] = {
    {"tflite.ADD", .takes = has_bytes, .prepare = prepare_add},
    {"tflite.MUL", .takes = has_bytes, .prepare = prepare_mul},
    {0},
};
