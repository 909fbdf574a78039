#include "ops/dialects/tflite/shared/reductions.h"
#include "ops/families/lines.h"
#include "ops/kernels/ordered_lines.h"

const attr_def tflite_cumsum_attrs[] = {
    {ATTR(cumsum_options, exclusive, ATTR_BOOL), .fallback = "false",
     .doc = "Each sum leaves out its own element."},
    {ATTR(cumsum_options, reverse, ATTR_BOOL), .fallback = "false",
     .doc = "The sum runs from the end."},
    {0},
};

bool tflite_infer_cumsum(op_ctx *ctx, op_node *node)
{
    int axis;
    return require_one_element(ctx, &node->in[1]) && infer_like_input(ctx, node) &&
           (node->in[0].shape.rank == RANK_UNKNOWN || !argument_named(node, "axis").is_known ||
            resolve_node_axis(ctx, node, &axis));
}

static void float_sums(const line *l)
{
    const cumsum_options *options = l->node->attrs;
    const float *in = l->in;
    float *out = l->out, sum = 0;
    for (size_t i = 0; line_has(l, i); i++) {
        const size_t at = (options->reverse ? l->length - 1 - i : i) * l->step;
        const float before = sum;
        sum += in[at];
        out[at] = options->exclusive ? before : sum;
    }
}

static void many_float_sums(const line *l, size_t count)
{
    const cumsum_options *options = l->node->attrs;
    KERNEL(l->pace->ctx->isa, ordered_lines)
        ->running_sums((float_lines){count, l->length, l->step, l->in, l->out}, options->reverse,
                       options->exclusive);
}

static void integer_sums(const line *l)
{
    const cumsum_options *options = l->node->attrs;
    const uint64_t *in = l->in;
    uint64_t *out = l->out, sum = 0;
    for (size_t i = 0; line_has(l, i); i++) {
        const size_t at = (options->reverse ? l->length - 1 - i : i) * l->step;
        sum += in[at];
        out[at] = options->exclusive ? sum - in[at] : sum;
    }
}

bool tflite_prepare_cumsum(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    int axis;
    if (!resolve_node_axis(ctx, node, &axis))
        return false;
    if (node->in[0].dtype == DT_F32)
        return lines_plan(
            ctx, plan,
            &(line_spec){1u << axis, .lane = DT_F32, float_sums, .run_many = many_float_sums});
    return lines_plan(ctx, plan, &(line_spec){1u << axis, .lane = DT_I64, integer_sums});
}

void tflite_propose_cumsum(op_draft *draft)
{
    draft->in[0].shape = draft_shape(draft, 1, MAX_RANK);
    draft_scalar(draft, &draft->in[1], draft_axis(draft, draft->in[0].shape.rank));
    draft_output_reach(draft, 2 * half_span(&draft->in[0]));
}

const op_def tflite_cumsum[] = {
    {
        .name = "CUMSUM",
        .summary = "The running sum along one axis.",
        .notes = "Floats are summed in FP32, in order, and integers wrap. Only TFLite Micro "
                 "takes INT8. Its sum starts from minus the input's zero point, not from 0, so "
                 "it is off by that many steps of the input.",
        .verified = TFLITE_RUN,
        .meaning = "cumulative_sum",
        .inputs = PORTS({"input"}, {"axis", TYPE_U, PORT_VALUE}),
        .outputs = PORTS({"output"}),
        .types[TYPE_T] = {.accepted = ON_F32 | ON_I32 | ON_I64, .quantized = ON_I8},
        .types[TYPE_U].accepted = ON_I32,
        .attrs = tflite_cumsum_attrs,
        .attrs_size = sizeof(cumsum_options),
        .infer = tflite_infer_cumsum,
        .prepare = tflite_prepare_cumsum,
        .propose = tflite_propose_cumsum,
    },
    {0},
};
