#include "ops/dialects/tflite/shared/gemmlowp16.h"
#include "ops/dialects/tflite/shared/signal.h"

typedef struct {
    int64_t shift;
} options;

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *input = &node->in[0], *weights = &node->in[1];
    node->out[0].shape = input->shape;
    if (!require_rows(ctx, input) || !require_samples(ctx, weights, 1))
        return false;
    return !shape_is_known(&input->shape) || !shape_is_known(&weights->shape) ||
           tensor_count(input) % tensor_count(weights) == 0 ||
           fail_shape(ctx, input,
                      "input has %zu values, but weights has %zu; give a whole number of windows",
                      tensor_count(input), tensor_count(weights));
}

static uint64_t formula(const op_node *node, size_t index, op_trace *trace)
{
    const int16_t *input = node->in[0].data, *weights = node->in[1].data;
    const int32_t product = input[index] * weights[index % (size_t)last_size(&node->in[1])];
    const int32_t shifted = product >> ((const options *)node->attrs)->shift;
    trace_integer(trace, "product", product, "input * weight");
    trace_integer(trace, "shifted", shifted, "rounded down; the output saturates");
    return (uint64_t)saturate_i16(shifted);
}

static void fill(void *state, size_t begin, size_t end, size_t worker)
{
    const op_node *node = state;
    const int16_t *input = node->in[0].data, *weights = node->in[1].data;
    const size_t length = tensor_count(&node->in[1]);
    const int64_t shift = ((const options *)node->attrs)->shift;
    int16_t *output = node->out->data;
    for (size_t i = begin, at = begin % length; i < end; i++, at = at + 1 < length ? at + 1 : 0)
        output[i] = (int16_t)saturate_i16(input[i] * weights[at] >> shift);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const signal_kernel kernel = {formula, fill};
    return signal_plan(plan, &kernel);
}

static void propose(op_draft *draft)
{
    draft->in[0].shape = draft_shape(draft, 1, 3);
    draft_signal(draft, &draft->in[1], last_size(draft->in), -100, 5000);
}

const op_def tflite_signal_window[] = {
    {
        .name = "SignalWindow",
        .summary = "Multiplies each frame by a window, and shifts the products right.",
        .verified = SIGNAL_RUN,
        .meaning = "signal_window",
        .inputs = PORTS({"input"}, {"weights", .doc = "The window."}),
        .outputs = PORTS({"output"}),
        .types = {[TYPE_T] = {.accepted = ON_I16}},
        .attrs = ATTRS(options, SIGNAL_ATTR(options, shift, 0, 31, "12|14|8",
                                            "The fractional bits of the weights.")),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
