#include <pthread.h>
#include <sleef.h>

#include "ops/dialects/tflite/shared/signal.h"

typedef struct {
    int64_t input_correction_bits, output_scale;
} options;

/* Logarithms have 16 fractional bits, and an octave has 128 segments. */
enum { FRACTION_BITS = 16, ONE = 1 << FRACTION_BITS, SEGMENT_BITS = 9, LN_2 = 45426 };
enum { SEGMENTS = ONE >> SEGMENT_BITS };

static bool infer(op_ctx *ctx, op_node *node)
{
    node->out[0].shape = node->in[0].shape;
    return require_samples(ctx, node->in, 0);
}

/* The kernel's table: how far log2(1 + x) lies above x at the start of each segment. */
static int32_t excess[SEGMENTS + 1];

static void work_out_excess(void)
{
    for (int segment = 0; segment <= SEGMENTS; segment++) {
        const double x = (double)segment / SEGMENTS;
        excess[segment] = (int32_t)round((Sleef_cinz_log2d1_u10purec(1 + x) - x) * ONE);
    }
}

ALWAYS_INLINE uint64_t formula(const op_node *node, size_t index, op_trace *trace)
{
    const options *o = node->attrs;
    const uint32_t x = ((const uint32_t *)node->in[0].data)[index] << o->input_correction_bits;
    trace_integer(trace, "corrected", x, "the input shifted left, in 32 bits; up to 1 gives 0");
    if (x <= 1)
        return 0;
    const int octave = 31 - __builtin_clz(x);
    const int32_t fraction = (int32_t)(((uint64_t)x << FRACTION_BITS >> octave) - ONE);
    const int32_t segment = fraction >> SEGMENT_BITS, start = excess[segment];
    /* The kernel divides by 2^16 here, not by a segment's width, so it hardly interpolates. */
    const int32_t along =
        (excess[segment + 1] - start) * (fraction % (1 << SEGMENT_BITS)) >> FRACTION_BITS;
    const int64_t binary = (octave << FRACTION_BITS) + fraction + start + along;
    const uint32_t natural = (uint32_t)shift_right(binary * LN_2, FRACTION_BITS, ROUND_HALF_UP);
    trace_integer(trace, "log2", binary, "from a table, with 16 fractional bits");
    trace_integer(trace, "log", natural, "that times ln 2; the output is this times output_scale");
    return smaller(((uint32_t)o->output_scale * natural + ONE / 2) >> FRACTION_BITS, INT16_MAX);
}

SIGNAL_FILL(int16_t)

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const signal_kernel kernel = {formula, fill};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, work_out_excess);
    return signal_plan(plan, &kernel);
}

static void propose(op_draft *draft)
{
    draft_magnitudes(draft, draft->in, draft_size(draft), 32);
}

const op_def tflite_signal_filter_bank_log[] = {
    {
        .name = "SignalFilterBankLog",
        .summary = "The natural logarithm of each channel, in fixed point.",
        .verified = SIGNAL_RUN,
        .meaning = "signal_filter_bank_log",
        .inputs = PORTS({"input"}),
        .outputs = PORTS({"output", TYPE_U}),
        .types = {[TYPE_T] = {.accepted = ON_U32}, [TYPE_U] = {.accepted = ON_I16}},
        .attrs = ATTRS(options,
                       SIGNAL_ATTR(options, input_correction_bits, 0, 31, "3|0",
                                   "The input is first shifted left by this."),
                       SIGNAL_ATTR(options, output_scale, 0, INT32_MAX, "64|1600|2900",
                                   "What the logarithm is multiplied by.")),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
