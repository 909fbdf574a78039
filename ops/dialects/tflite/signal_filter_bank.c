#include <inttypes.h>

#include "ops/dialects/tflite/shared/signal.h"

typedef struct {
    int64_t num_channels;
} options;

enum { ENERGIES, WEIGHTS, UNWEIGHTS, FREQUENCY_STARTS, WEIGHT_STARTS, WIDTHS };

static bool infer(op_ctx *ctx, op_node *node)
{
    const int64_t channels = ((const options *)node->attrs)->num_channels;
    node->out[0].shape = (shape){1, {channels}};
    node->work = 2 * (double)channels * fmin((double)tensor_count(node->in), INT16_MAX);
    for (size_t i = 0; i <= WIDTHS; i++)
        if (!require_samples(ctx, &node->in[i], i < FREQUENCY_STARTS ? 0 : channels + 1))
            return false;
    return true;
}

static inline int64_t entry_for(const op_node *node, size_t list, size_t band)
{
    return ((const int16_t *)node->in[list].data)[band];
}

static inline bool check_span(op_ctx *ctx, const op_node *node, size_t band, size_t starts,
                              size_t list)
{
    const int64_t start = entry_for(node, starts, band);
    const int64_t width = entry_for(node, WIDTHS, band);
    return width <= 0 || (start >= 0 && start + width <= node->in[list].shape.dims[0]) ||
           fail_data(ctx, &node->in[starts],
                     "band %zu takes %" PRId64 " values from index %" PRId64 " of %s, "
                     "which has %" PRId64 "; keep it within",
                     band, width, start, node->in[list].name, last_size(&node->in[list]));
}

static bool check(op_ctx *ctx, const op_node *node)
{
    for (size_t band = 0, last = tensor_count(node->out); band <= last; band++)
        if (!check_span(ctx, node, band, FREQUENCY_STARTS, ENERGIES) ||
            !check_span(ctx, node, band, WEIGHT_STARTS, WEIGHTS) ||
            !check_span(ctx, node, band, WEIGHT_STARTS, UNWEIGHTS))
            return false;
    return true;
}

static inline uint64_t weigh_band(const op_node *node, size_t band, size_t list)
{
    const uint32_t *energies = node->in[ENERGIES].data;
    const int16_t *weights = node->in[list].data;
    const int64_t first_energy = entry_for(node, FREQUENCY_STARTS, band);
    const int64_t first_weight = entry_for(node, WEIGHT_STARTS, band);
    uint64_t sum = 0;
    for (int64_t i = 0, width = entry_for(node, WIDTHS, band); i < width; i++)
        sum += (uint64_t)((int64_t)weights[first_weight + i] * energies[first_energy + i]);
    return sum;
}

ALWAYS_INLINE uint64_t formula(const op_node *node, size_t index, op_trace *trace)
{
    const uint64_t rising = weigh_band(node, index, UNWEIGHTS);
    const uint64_t falling = weigh_band(node, index + 1, WEIGHTS);
    trace_integer(trace, "rising", (int64_t)rising, "band %zu times its unweights", index);
    trace_integer(trace, "falling", (int64_t)falling, "band %zu times its weights", index + 1);
    return rising + falling;
}

SIGNAL_FILL(uint64_t)

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const signal_kernel kernel = {formula, fill, check};
    return signal_plan(plan, &kernel);
}

static void propose(op_draft *draft)
{
    enum { WIDEST = 3, FULL_WEIGHT = 4096 };
    const int64_t bins = WIDEST + draft_size(draft) / 2, channels = (draft_size(draft) + 1) / 2;
    draft_set_int(draft, "num_channels", channels);
    draft_magnitudes(draft, &draft->in[ENERGIES], bins, 32);
    draft_signal(draft, &draft->in[WEIGHTS], bins, 0, FULL_WEIGHT);
    draft_signal(draft, &draft->in[UNWEIGHTS], bins, -1, FULL_WEIGHT);
    draft_signal(draft, &draft->in[FREQUENCY_STARTS], channels + 1, 0, (double)(bins - WIDEST));
    draft_signal(draft, &draft->in[WEIGHT_STARTS], channels + 1, 0, (double)(bins - WIDEST));
    draft_signal(draft, &draft->in[WIDTHS], channels + 1, 0, WIDEST);
}

const op_def tflite_signal_filter_bank[] = {
    {
        .name = "SignalFilterBank",
        .summary = "Sums the energies of a spectrum into overlapping triangular channels.",
        .notes = "There is one more band than there are channels. A channel is its band by the "
                 "unweights, plus the next by the weights.",
        .verified = SIGNAL_RUN,
        .meaning = "signal_filter_bank",
        .inputs = PORTS(
            {"input"}, {"weights", TYPE_U}, {"unweights", TYPE_U},
            {"channel_frequency_starts", TYPE_U, .doc = "Where each band starts in the input."},
            {"channel_weight_starts", TYPE_U, .doc = "Where each band starts in the weights."},
            {"channel_widths", TYPE_U}),
        .outputs = PORTS({"output", TYPE_V}),
        .types = {[TYPE_T] = {.accepted = ON_U32},
                  [TYPE_U] = {.accepted = ON_I16},
                  [TYPE_V] = {.accepted = ON_U64}},
        .attrs = ATTRS(options, SIGNAL_ATTR(options, num_channels, 1, INT32_MAX, NULL,
                                            "The size of the output.")),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
