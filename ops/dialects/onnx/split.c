#include <inttypes.h>

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/layout.h"

enum { NUM_OUTPUTS_OPSET = 18 };

typedef struct {
    int64_t axis, num_outputs;
    int_list split;
} attrs;

static size_t count_outputs(const op_node *node)
{
    int64_t listed = argument_named(node, "split").count;
    return (size_t)(listed > 0 ? listed : ((const attrs *)node->attrs)->num_outputs);
}

static bool split_as_listed(op_ctx *ctx, op_node *node, const int_argument *split, int axis)
{
    int64_t size = node->in[0].shape.dims[axis], total = 0;
    for (int64_t i = 0; split->is_known && i < split->count; i++) {
        int64_t part = node->out[i].shape.dims[axis] = argument_at(split, i);
        if (part < 0 || __builtin_add_overflow(total, part, &total))
            return fail_argument(ctx, split,
                                 "split holds %" PRId64 "; give sizes from 0 to the axis's", part);
    }
    return !split->is_known || size == SIZE_UNKNOWN || total == size ||
           fail_argument(ctx, split,
                         "split adds up to %" PRId64 ", but axis %d has size %" PRId64
                         "; make them equal",
                         total, axis, size);
}

static bool split_evenly(op_ctx *ctx, op_node *node, int axis)
{
    int64_t size = node->in[0].shape.dims[axis], parts = (int64_t)node->output_count;
    if (size == SIZE_UNKNOWN || parts == 0)
        return true;
    int64_t each = size / parts + (size % parts != 0);
    bool may_be_uneven = node->opset >= NUM_OUTPUTS_OPSET;
    if (size % parts != 0 && (!may_be_uneven || each == 0 || size / each < parts - 1))
        return fail_shape(ctx, &node->in[0],
                          "axis %d has size %" PRId64 ", which does not divide into %" PRId64
                          " equal parts%s; give split",
                          axis, size, parts, may_be_uneven ? " with a shorter last one" : "");
    for (int64_t i = 0; i < parts; i++)
        node->out[i].shape.dims[axis] = i + 1 < parts ? each : size - each * i;
    return true;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    int_argument split = argument_named(node, "split");
    if (node->opset >= NUM_OUTPUTS_OPSET && split.is_given == node_has_attr(node, "num_outputs"))
        return fail_attribute(ctx, "num_outputs",
                              "give either num_outputs or the input split, and not both");
    if (!require_list(ctx, &split))
        return false;
    int axis;
    if (node->in[0].shape.rank == RANK_UNKNOWN)
        return true;
    if (!resolve_node_axis(ctx, node, &axis))
        return false;
    for (size_t i = 0; i < node->output_count; i++) {
        node->out[i].shape = node->in[0].shape;
        node->out[i].shape.dims[axis] = SIZE_UNKNOWN;
    }
    return split.count != 0 ? split_as_listed(ctx, node, &split, axis)
                            : split_evenly(ctx, node, axis);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    int axis;
    strided_move *moves = ctx_alloc(ctx, node->output_count, sizeof *moves);
    if (!moves || !resolve_node_axis(ctx, node, &axis))
        return false;
    strided_move part = move_whole(&node->in[0].shape);
    for (; part.output < node->output_count; part.output++) {
        part.extent = node->out[part.output].shape;
        moves[part.output] = part;
        part.offset += (size_t)part.extent.dims[axis] * part.steps[axis];
    }
    return strided_plan(ctx, plan, moves, node->output_count);
}

static void propose(op_draft *draft)
{
    shape *in = &draft->in[0].shape;
    *in = draft_shape(draft, 1, MAX_RANK);
    int64_t axis = rng_between(draft->rng, 0, in->rank - 1), sizes[DRAFT_VARIADIC_ROOM];
    int64_t parts = rng_between(draft->rng, draft->is_example ? 2 : 1, DRAFT_VARIADIC_ROOM);
    draft_set_int(draft, "axis", draft_spelling(draft, axis, in->rank));
    for (int64_t i = 0, left = in->dims[axis]; i < parts; left -= sizes[i++])
        sizes[i] = i + 1 < parts ? rng_between(draft->rng, 0, left) : left;
    draft->call.output_count = (size_t)parts;
    if (draft->def->inputs[1].name ? tensor_is_present(&draft->in[1]) : rng_one_in(draft->rng, 2))
        draft_argument(draft, "split", sizes, (size_t)parts);
    else
        draft_set_int(draft, "num_outputs", parts);
}

#define AXIS                                                                                       \
    {                                                                                              \
        ATTR(attrs, axis, ATTR_INT), .fallback = "0", .doc = "The axis to cut."                    \
    }
#define SPLIT_INPUT                                                                                \
    .inputs = PORTS({"input"}, {"split", TYPE_U, PORT_VALUE | PORT_OPTIONAL}),                     \
    .types[TYPE_U].accepted = ON_I64

const op_def onnx_split[] = ONNX_VERSIONS(
    (SINCE(2, ONNX_TENSORS, .inputs = PORTS({"input"}),
           .attrs = ATTRS(
               attrs, AXIS,
               {ATTR(attrs, split, ATTR_INTS), .optional = true, .doc = "The size of each part."})),
     SINCE(13, ON_ALL, SPLIT_INPUT, .attrs = ATTRS(attrs, AXIS)),
     SINCE(NUM_OUTPUTS_OPSET, ON_ALL, SPLIT_INPUT,
           .attrs = ATTRS(attrs, AXIS,
                          {ATTR(attrs, num_outputs, ATTR_INT), .optional = true, .min = 1,
                           .max = INT32_MAX,
                           .doc = "In place of split: equal parts, the last perhaps shorter."}))),
    .name = "Split", .summary = "Cuts a tensor into parts along one axis.",
    .notes = "Before opset 18, without split, there are as many equal parts as the case has "
             "outputs.",
    .verified = ONNX_VERIFIED, .meaning = "split", .types[TYPE_T] = {ON_COMPOUND},
    .outputs = PORTS({"outputs", TYPE_T, PORT_VARIADIC}), .count_outputs = count_outputs,
    .infer = infer, .prepare = prepare, .propose = propose);
