#include "ops/core/cancel.h"
#include "ops/dialects/tflite/shared/signal.h"

typedef struct {
    int64_t num_channels, smoothing, one_minus_smoothing, alternate_smoothing,
        alternate_one_minus_smoothing, smoothing_bits, min_signal_remaining,
        spectral_subtraction_bits;
    bool clamping;
} options;

enum { OUTPUT, NOISE_ESTIMATE, NEW_STATE };

static bool infer(op_ctx *ctx, op_node *node)
{
    const shape channels = {1, {((const options *)node->attrs)->num_channels}};
    node->out[OUTPUT].shape = node->out[NOISE_ESTIMATE].shape = channels;
    return require_sizes(ctx, node->in, &channels, "[num_channels]") &&
           infer_hidden_state(ctx, node, 1, NEW_STATE, &channels);
}

ALWAYS_INLINE uint32_t subtract_noise(const op_node *node, size_t channel, uint32_t *noise,
                                      op_trace *trace)
{
    const options *o = node->attrs;
    const uint32_t input = ((const uint32_t *)node->in[0].data)[channel];
    const uint32_t before = node->in[1].data ? ((const uint32_t *)node->in[1].data)[channel] : 0;
    const bool is_odd = channel % 2 == 1;
    const uint64_t admitted = (uint64_t)(is_odd ? o->alternate_smoothing : o->smoothing);
    const uint64_t kept =
        (uint64_t)(is_odd ? o->alternate_one_minus_smoothing : o->one_minus_smoothing);
    const uint32_t signal = input << o->smoothing_bits;
    const uint32_t estimate =
        (uint32_t)((signal * admitted + before * kept) >> o->spectral_subtraction_bits);
    const uint32_t subtracted = estimate < signal ? estimate : signal;
    const uint32_t rest = (signal - subtracted) >> o->smoothing_bits;
    const uint32_t least =
        (uint32_t)(input * (uint64_t)o->min_signal_remaining >> o->spectral_subtraction_bits);
    *noise = o->clamping ? subtracted : estimate;
    trace_integer(trace, "signal", signal, "the input, shifted left by smoothing_bits");
    trace_integer(trace, "noise_estimate", estimate, "the last one, smoothed toward the signal");
    trace_integer(trace, "least", least, "input * min_signal_remaining, shifted right");
    trace_integer(trace, "output", rest > least ? rest : least,
                  "signal - noise, shifted back; at least that");
    return rest > least ? rest : least;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    uint32_t *output = node->out[OUTPUT].data, *noise = node->out[NOISE_ESTIMATE].data;
    pacer pace = {ctx};
    for (size_t i = 0, count = tensor_count(node->in); i < count && keep_going(&pace, 1); i++) {
        output[i] = subtract_noise(node, i, &noise[i], NULL);
        if (node->output_count > NEW_STATE)
            ((uint32_t *)node->out[NEW_STATE].data)[i] = noise[i];
    }
    return ctx_check_time(ctx);
}

static void trace_channel(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    uint32_t noise;
    subtract_noise(node, index, &noise, trace);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    *plan = (op_plan){NULL, execute, trace_channel};
    return true;
}

static void propose(op_draft *draft)
{
    draft_first_step(draft, 1);
    draft_magnitudes(draft, draft->in, draft_size(draft), 24);
    draft_set_int(draft, "num_channels", last_size(draft->in));
}

const op_def tflite_signal_filter_bank_spectral_subtraction[] = {
    {
        .name = "SignalFilterBankSpectralSubtraction",
        .summary = "Subtracts from each channel a running estimate of its noise.",
        .verified = SIGNAL_RUN,
        .meaning = "signal_filter_bank_spectral_subtraction",
        .inputs = PORTS(
            {"input"}, {"state", TYPE_T, HIDDEN_STATE, "The last noise estimate; zeros at first."}),
        .outputs = PORTS({"output"}, {"noise_estimate"}, {"new_state", TYPE_T, HIDDEN_STATE}),
        .types = {[TYPE_T] = {.accepted = ON_U32}},
        .attrs =
            ATTRS(options,
                  SIGNAL_ATTR(options, num_channels, 1, INT32_MAX, NULL, "The size of the input."),
                  SIGNAL_ATTR(options, smoothing, 0, INT32_MAX, "409|9000",
                              "The weight of the signal in the estimate."),
                  SIGNAL_ATTR(options, one_minus_smoothing, 0, INT32_MAX, "15975|7384",
                              "The weight of the last estimate."),
                  SIGNAL_ATTR(options, alternate_smoothing, 0, INT32_MAX, "983|17000",
                              "In place of smoothing, for odd channels."),
                  SIGNAL_ATTR(options, alternate_one_minus_smoothing, 0, INT32_MAX, "15401",
                              "In place of one_minus_smoothing, for odd channels."),
                  SIGNAL_ATTR(options, smoothing_bits, 0, 31, "10|0",
                              "The fractional bits of the estimate."),
                  SIGNAL_ATTR(options, min_signal_remaining, 0, INT32_MAX, "819|9000",
                              "The share of the input that always stays."),
                  SIGNAL_ATTR(options, spectral_subtraction_bits, 0, 63, "14",
                              "The fractional bits of the weights and that share."),
                  {ATTR(options, clamping, ATTR_BOOL),
                   .doc = "The estimate is kept no larger than the signal."}),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
