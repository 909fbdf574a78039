#include <inttypes.h>
#include <string.h>

#include "ops/core/cancel.h"
#include "ops/dialects/tflite/shared/signal.h"

typedef struct {
    int64_t cycles_max, slots;
} options;

/* Without the option, the kernel guesses it from the shapes of the models that it was made for. */
static bool runs_every_step(const options *o)
{
    return o->cycles_max > 0 ? o->cycles_max == 1
                             : o->slots == 5 || o->slots == 13 || o->slots == 25;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const options *o = node->attrs;
    if (!runs_every_step(o))
        return fail_key(ctx, ERR_UNSUPPORTED, "/attributes", "cycles_max",
                        "with cycles_max %" PRId64 " and %" PRId64 " slots, the kernel ends some "
                        "of a model's steps early, which opserve lacks; give 1",
                        o->cycles_max, o->slots);
    if (!require_sizes(ctx, node->in, &(shape){4, {1, 1, SIZE_UNKNOWN, SIZE_UNKNOWN}},
                       "[1, 1, width, channels]"))
        return false;
    node->out[0].shape = (shape){4, {1, o->slots, size_on(node->in, 2), size_on(node->in, 3)}};
    return infer_hidden_state(ctx, node, 1, 1, &node->out[0].shape);
}

static int32_t first_code(const op_node *node)
{
    return tensor_is_quantized(node->out) ? tensor_zero_point(node->out) : 0;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *history = &node->in[1], *out = node->out;
    const size_t slot = tensor_bytes(node->in), kept = tensor_bytes(out) - slot;
    pacer pace = {ctx};
    for (size_t at = 0; at <= kept && keep_going(&pace, slot); at += slot) {
        char *to = (char *)out->data + at;
        if (at == kept)
            memcpy(to, node->in[0].data, slot);
        else if (tensor_is_present(history))
            memcpy(to, (const char *)history->data + at + slot, slot);
        else
            memset(to, first_code(node), slot);
        if (node->output_count > 1)
            memcpy((char *)out[1].data + at, to, slot);
    }
    return ctx_check_time(ctx);
}

static void trace_source(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const size_t slot = tensor_count(node->in), kept = tensor_count(node->out) - slot;
    if (index >= kept)
        trace_element(trace, node->in, index - kept);
    else if (tensor_is_present(&node->in[1]))
        trace_element(trace, &node->in[1], index + slot);
    else
        trace_integer(trace, "history", first_code(node),
                      "the zero point, in a slot not yet filled");
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    *plan = (op_plan){NULL, execute, trace_source};
    return require_filled(ctx, node->in);
}

static void propose(op_draft *draft)
{
    draft_first_step(draft, 1);
    const int64_t width = 1 + (draft_size(draft) - 1) % 3;
    draft->in[0].shape = (shape){4, {1, 1, width, draft_size(draft)}};
}

const op_def tflite_circular_buffer[] = {
    {
        .name = "CIRCULAR_BUFFER",
        .summary = "Keeps the inputs of the last steps, the oldest first.",
        .notes = "It copies codes, whatever their scales. With a cycles_max above 1, TFLite Micro "
                 "ends the steps in between at this node; opserve refuses that.",
        .verified = SIGNAL_RUN,
        .meaning = "circular_buffer",
        .inputs = PORTS({"input", .doc = "[1, 1, width, channels]"},
                        {"history", TYPE_T, HIDDEN_STATE,
                         "The last step's output; at first, the output's zero point."}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION, "[1, slots, width, channels]"},
                         {"new_history", TYPE_T, HIDDEN_STATE}),
        .types = {[TYPE_T] = {.accepted = ON_I8, .may_be_quantized = ON_I8}},
        .attrs =
            ATTRS(options,
                  {ATTR(options, cycles_max, ATTR_INT), .fallback = "0", .min = INT32_MIN,
                   .max = INT32_MAX, .samples = "1|1|0",
                   .doc = "Steps from one run of the later nodes to the next. Below 1, it is "
                          "1 for 5, 13 or 25 slots."},
                  SIGNAL_ATTR(options, slots, 1, INT32_MAX, "3|1|2|5|13",
                              "How many inputs it keeps. A model has it in the output's shape.")),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
