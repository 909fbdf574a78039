#include "ops/dialects/tflite/shared/signal.h"

typedef struct {
    int64_t snr_shift;
} options;

/* The table has the gains at 0, 1 and 2, and then a parabola in each four entries for each octave.
 */
enum { TABLE_SIZE = 125, OCTAVE_BITS = 10, SNR_BITS = 12, OUTPUT_BITS = 6 };

static bool infer(op_ctx *ctx, op_node *node)
{
    node->out[0].shape = node->in[0].shape;
    return require_samples(ctx, node->in, 0) &&
           require_samples(ctx, &node->in[1], last_size(node->in)) &&
           require_samples(ctx, &node->in[2], TABLE_SIZE);
}

static int16_t gain_at(const int16_t *table, uint32_t noise)
{
    if (noise <= 2)
        return table[noise];
    const int octave = 31 - __builtin_clz(noise);
    const int16_t *parabola = table + (4 * octave - 2);
    const int64_t along = (int64_t)((uint64_t)noise << OCTAVE_BITS >> octave) - (1 << OCTAVE_BITS);
    const int64_t slope = (parabola[2] * along >> 5) + (int64_t)parabola[1] * 32;
    return (int16_t)(parabola[0] + ((int32_t)(slope * along + (1 << 14)) >> 15));
}

ALWAYS_INLINE uint64_t formula(const op_node *node, size_t index, op_trace *trace)
{
    const uint32_t *input = node->in[0].data, *noise = node->in[1].data;
    const uint32_t gain = (uint32_t)gain_at(node->in[2].data, noise[index]);
    const uint32_t snr =
        (uint32_t)((uint64_t)input[index] * gain >> ((const options *)node->attrs)->snr_shift);
    trace_integer(trace, "gain", gain, "from the table, at the noise estimate");
    trace_integer(
        trace, "snr", snr,
        "input * gain, shifted right; x of 4096ths gives x^2 / 4 below 2, else x - 1, in 64ths");
    if (snr < 2 << SNR_BITS)
        return snr * snr >> (2 + 2 * SNR_BITS - OUTPUT_BITS);
    return (snr >> (SNR_BITS - OUTPUT_BITS)) - (1 << OUTPUT_BITS);
}

SIGNAL_FILL(uint32_t)

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const signal_kernel kernel = {formula, fill};
    return signal_plan(plan, &kernel);
}

static void propose(op_draft *draft)
{
    const int64_t count = draft_size(draft);
    draft_magnitudes(draft, &draft->in[0], count, 16);
    draft_magnitudes(draft, &draft->in[1], count, 32);
    draft_signal(draft, &draft->in[2], TABLE_SIZE, -300, 3000);
}

const op_def tflite_signal_pcan[] = {
    {
        .name = "SignalPCAN",
        .summary = "Per-channel gain control: scales each channel by a function of its noise, and "
                   "compresses it.",
        .verified = SIGNAL_RUN,
        .meaning = "signal_pcan",
        .inputs =
            PORTS({"input"}, {"noise_estimate"}, {"gain_lut", TYPE_U, PORT_VALUE, "125 entries."}),
        .outputs = PORTS({"output"}),
        .types = {[TYPE_T] = {.accepted = ON_U32}, [TYPE_U] = {.accepted = ON_I16}},
        .attrs = ATTRS(options, SIGNAL_ATTR(options, snr_shift, 0, 63, "6|9",
                                            "The right shift of input * gain.")),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
