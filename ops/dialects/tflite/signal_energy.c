#include "ops/dialects/tflite/shared/signal.h"

typedef struct {
    int64_t start_index, end_index;
} options;

static bool infer(op_ctx *ctx, op_node *node)
{
    const int64_t count = last_size(node->in);
    node->out[0].shape = (shape){1, {count == SIZE_UNKNOWN ? SIZE_UNKNOWN : count / 2}};
    return require_samples(ctx, node->in, 2 * ((const options *)node->attrs)->end_index);
}

ALWAYS_INLINE uint64_t formula(const op_node *node, size_t index, op_trace *trace)
{
    const options *o = node->attrs;
    const int16_t *bin = (const int16_t *)node->in[0].data + 2 * index;
    if ((int64_t)index < o->start_index || (int64_t)index >= o->end_index)
        return 0;
    return (uint64_t)((int64_t)bin[0] * bin[0] + (int64_t)bin[1] * bin[1]);
}

SIGNAL_FILL(uint32_t)

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const signal_kernel kernel = {formula, fill};
    return signal_plan(plan, &kernel);
}

static void propose(op_draft *draft)
{
    const int64_t bins = (draft_size(draft) + 1) / 2;
    const bool is_whole = rng_one_in(draft->rng, 2);
    draft_signal(draft, draft->in, 2 * bins, INT16_MIN, INT16_MAX);
    draft_set_int(draft, "start_index", is_whole ? 0 : rng_between(draft->rng, 0, bins / 2));
    draft_set_int(draft, "end_index", is_whole ? bins : rng_between(draft->rng, bins / 2, bins));
}

const op_def tflite_signal_energy[] = {
    {
        .name = "SignalEnergy",
        .summary = "The squared magnitude of each bin of a spectrum.",
        .notes = "The kernel leaves the bins outside its range unwritten; opserve gives 0.",
        .verified = SIGNAL_RUN,
        .meaning = "signal_energy",
        .inputs = PORTS({"input", .doc = "Real and imaginary parts in turn."}),
        .outputs = PORTS({"output", TYPE_U}),
        .types = {[TYPE_T] = {.accepted = ON_I16}, [TYPE_U] = {.accepted = ON_U32}},
        .attrs =
            ATTRS(options, SIGNAL_ATTR(options, start_index, 0, INT32_MAX, NULL, "The first bin."),
                  SIGNAL_ATTR(options, end_index, 0, INT32_MAX, NULL, "The bin after the last.")),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
