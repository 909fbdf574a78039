#include "ops/core/cancel.h"
#include "ops/dialects/onnx/shared/selection.h"
#include "ops/families/shape_rules.h"

typedef struct {
    int64_t axis;
} attrs;

/* Counts the slices to keep, and lists them unless `kept` is NULL. */
static bool find_kept(op_ctx *ctx, const tensor *condition, const sliced *s, size_t *kept,
                      size_t *count)
{
    const size_t read = smaller(tensor_count(condition), s->count);
    pacer pace = {ctx};
    *count = 0;
    for (size_t i = 0; i < read && keep_going(&pace, 1); i++) {
        if (kept)
            kept[*count] = i;
        *count += tensor_integer(condition, i) != 0;
    }
    return ctx_check_time(ctx);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *condition = &node->in[1];
    sliced s;
    size_t count;
    if (!require_rank_between(ctx, condition, 1, 1) || !read_slices(ctx, node, &s))
        return false;
    const bool is_decided = condition->data && shape_is_known(&s.shape);
    if (is_decided && !find_kept(ctx, condition, &s, NULL, &count))
        return false;
    s.shape.dims[s.axis] = is_decided ? (int64_t)count : SIZE_UNKNOWN;
    node->out[0].shape = s.shape;
    return true;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    sliced s;
    size_t count, *kept = ctx_alloc(ctx, tensor_count(&node->in[1]), sizeof *kept);
    return kept && read_slices(ctx, node, &s) && find_kept(ctx, &node->in[1], &s, kept, &count) &&
           keep_slices(ctx, node, &s, kept, count);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

static void propose(op_draft *draft)
{
    const int64_t count = draft_slices(draft);
    const bool is_short = count > 1 && !draft->is_example && rng_one_in(draft->rng, 4);
    draft_input(draft, 1, SHAPE_OF(count - is_short), 0, 1);
}

const op_def onnx_compress[] = ONNX_VERSIONS(
    (SINCE(9, ONNX_TENSORS | ON_COMPOUND), SINCE(28, ON_ALL | ON_COMPOUND)), .name = "Compress",
    .summary = "The slices along `axis`, or else the elements, whose condition is true.",
    .notes = "Slices past the condition's end are dropped, and conditions past the last slice are "
             "not read.",
    .verified = ONNX_VERIFIED, .meaning = "compress", .traits = OP_SIZES_OUTPUTS,
    .inputs = PORTS({"input"}, {"condition", TYPE_U}), .outputs = PORTS({"output"}),
    .types[TYPE_U].accepted = ON_BOOL,
    .attrs = ATTRS(attrs, {ATTR(attrs, axis, ATTR_INT), .optional = true,
                           .doc = "If left out, the input is flattened."}),
    .infer = infer, .prepare = prepare, .propose = propose);
