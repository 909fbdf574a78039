#include "ops/dialects/tflite/shared/signal.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    node->out[0].shape = node->in[0].shape;
    return require_samples(ctx, node->in, 0) && require_layout(ctx, &node->in[1], 0, "a scalar");
}

static bool check(op_ctx *ctx, const op_node *node)
{
    const int32_t bits = *(const int32_t *)node->in[1].data;
    return (bits >= 0 && bits < 32) ||
           fail_data(ctx, &node->in[1], "scale_bits is %d; give 0 to 31", bits);
}

ALWAYS_INLINE uint64_t formula(const op_node *node, size_t index, op_trace *trace)
{
    const uint64_t square = ((const uint64_t *)node->in[0].data)[index];
    const uint64_t largest = square > UINT32_MAX ? UINT32_MAX : UINT16_MAX;
    uint64_t root = (uint64_t)fmin(sqrt((double)square), (double)largest);
    /* FP64 has too few bits for the square, so this root may be one too high. */
    root -= root * root > square;
    root += square - root * root > root && root < largest;
    trace_integer(trace, "root", (int64_t)root, "the nearest, within half the input's bits");
    return root >> tensor_integer(&node->in[1], 0);
}

SIGNAL_FILL(uint32_t)

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const signal_kernel kernel = {formula, fill, check};
    return signal_plan(plan, &kernel);
}

static void propose(op_draft *draft)
{
    draft_magnitudes(draft, draft->in, draft_size(draft), 64);
    draft->in[1].shape = (shape){0};
    draft_values(draft, &draft->in[1], 0, 3);
}

const op_def tflite_signal_filter_bank_square_root[] = {
    {
        .name = "SignalFilterBankSquareRoot",
        .summary = "The nearest integer to each square root, shifted right.",
        .verified = SIGNAL_RUN,
        .meaning = "signal_filter_bank_square_root",
        .inputs = PORTS({"input"},
                        {"scale_bits", TYPE_U, .doc = "The shift, as SignalFftAutoScale gave it."}),
        .outputs = PORTS({"output", TYPE_V}),
        .types = {[TYPE_T] = {.accepted = ON_U64},
                  [TYPE_U] = {.accepted = ON_I32},
                  [TYPE_V] = {.accepted = ON_U32}},
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
