#include <inttypes.h>

#include "ops/core/cancel.h"
#include "ops/dialects/tflite/shared/moves.h"
#include "ops/dialects/tflite/shared/ranking.h"
#include "ops/kernels/ordered_lines.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    const shape *in = &node->in[0].shape;
    const int_argument k = argument_named(node, "k");
    tensor *indices = &node->out[1];
    indices->dtype = indices->dtype != DT_NONE ? indices->dtype : DT_I32;
    if (!require_rank_between(ctx, &node->in[0], 1, MAX_RANK) ||
        !require_one_element(ctx, &node->in[1]))
        return false;
    if (in->rank == RANK_UNKNOWN)
        return true;
    const int64_t length = size_from_end(in, 0),
                  count = k.is_known ? argument_at(&k, 0) : SIZE_UNKNOWN;
    if (k.is_known && (count < 0 || (length != SIZE_UNKNOWN && count > length)))
        return fail_argument(ctx, &k,
                             "k is %" PRId64
                             ", and input has shape %s; give 0 to the size of its last axis",
                             count, shape_phrase(in).text);
    if (length - 1 > (int64_t)dtype_max(indices->dtype))
        return fail_shape(ctx, &node->in[0],
                          "input has rows of %" PRId64
                          ", whose positions %s cannot hold; give shorter ones",
                          length, dtype_name(indices->dtype));
    indices->shape = *in;
    indices->shape.dims[in->rank - 1] = count;
    node->out[0].shape = indices->shape;
    return true;
}

static size_t last_size(const tensor *t)
{
    return (size_t)size_from_end(&t->shape, 0);
}

/* Gives a heap of the row's k best elements, from which the worst leaves first. */
static heap best_of_row(pacer *pace, const op_node *node, size_t row, ranked *room)
{
    const size_t length = last_size(&node->in[0]), k = last_size(&node->out[0]);
    const float *floats = node->in[0].dtype == DT_F32 ? node->in[0].data : NULL;
    heap best = {room};
    for (size_t i = 0; i < length && keep_going(pace, 1); i++) {
        if (floats && best.count == k) {
            const size_t passed = KERNEL(pace->ctx->isa, ordered_lines)
                                      ->count_up_to(floats + row * length + i,
                                                    smaller(length - 1 - i, WORK_BETWEEN_LOOKS),
                                                    floats[room[0].item]);
            i += passed;
            pace->work += passed;
        }
        const int64_t badness = ~rank_of_element(&node->in[0], row * length + i);
        if (best.count == k && badness < room[0].key)
            heap_pop(&best);
        if (best.count < k)
            heap_push(&best, (ranked){badness, (int64_t)i, row * length + i});
    }
    return best;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *in = &node->in[0], *values = &node->out[0], *indices = &node->out[1];
    const size_t k = last_size(values), rows = tensor_count(values) / k;
    ranked *room = ctx_alloc(ctx, k, sizeof *room);
    pacer pace = {ctx};
    for (size_t row = 0; room && row < rows && keep_going(&pace, 1); row++) {
        for (heap best = best_of_row(&pace, node, row, room);
             best.count > 0 && keep_going(&pace, 1);) {
            const ranked worst = heap_pop(&best);
            element_set_bits(values->dtype, values->data, row * k + best.count,
                             element_bits(in->dtype, in->data, worst.item));
            element_set_bits(indices->dtype, indices->data, row * k + best.count,
                             (uint64_t)worst.tie);
        }
    }
    return room && ctx_check_time(ctx);
}

static void trace(const op_node *node, const void *state, size_t index, op_trace *steps)
{
    const size_t k = last_size(&node->out[0]);
    ranked *room = ctx_alloc(steps->ctx, k, sizeof *room);
    if (!room)
        return;
    heap best = best_of_row(&(pacer){steps->ctx}, node, index / k, room);
    while (best.count > index % k + 1)
        heap_pop(&best);
    if (best.count > 0)
        trace_copy(steps, &node->in[0], room[0].item);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    *plan = (op_plan){NULL, execute, trace};
    return true;
}

static void propose(op_draft *draft)
{
    draft->in[0].shape = draft_shape(draft, 1, MAX_RANK);
    draft_scalar(draft, &draft->in[1],
                 rng_between(draft->rng, 1, size_from_end(&draft->in[0].shape, 0)));
    if (rng_one_in(draft->rng, 2))
        draft_values(draft, &draft->in[0], -4, 4);
}

const op_def tflite_topk_v2[] = {
    {
        .name = "TOPK_V2",
        .summary = "The k greatest elements of each row of the last axis, greatest first, and "
                   "their positions.",
        .notes = "Of equal elements the earlier comes first. NaN comes last, as in LiteRT; "
                 "TensorFlow Lite 2.19 has no rule for it. The positions are INT32 unless their "
                 "output declares INT16.",
        .verified = TFLITE_RUN,
        .meaning = "top_k_last_axis",
        .inputs = PORTS({"input"}, {"k", TYPE_U, PORT_VALUE}),
        .outputs = PORTS({"values", TYPE_T, PORT_KEEPS_QUANTIZATION}, {"indices", TYPE_V}),
        .types[TYPE_T] = {.accepted = TFLITE_NUMBERS, .may_be_quantized = TFLITE_CODES},
        .types[TYPE_U].accepted = ON_I16 | ON_I32,
        .types[TYPE_V].accepted = ON_I16 | ON_I32,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
