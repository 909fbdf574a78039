#include "ops/dialects/onnx/shared/narrow.h"
#include "ops/dialects/onnx/shared/onnx.h"

typedef struct {
    int to;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const dtype from = node->in[0].dtype;
    dtype *to = &node->out[0].dtype;
    if (!onnx_dtype_attribute(ctx, "to", ((const attrs *)node->attrs)->to, to))
        return false;
    if (dtype_bits(from) != dtype_bits(*to))
        return fail_attribute(ctx, "to", "input is %s, of %u bits, but %s has %u; give one as wide",
                              dtype_name(from), dtype_bits(from), dtype_name(*to), dtype_bits(*to));
    return onnx_check_narrow(ctx, node) && infer_like_input(ctx, node);
}

typedef struct {
    dtype from, to;
} pair;

static void reinterpret_row(const row *r)
{
    const pair *types = r->args;
    for (size_t i = 0; i < r->count; i++) {
        const uint64_t bits = element_bits(types->from, r->in[0], i);
        element_set_bits(types->to, r->out, i, types->to == DT_BOOL ? bits != 0 : bits);
    }
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const pair types = {node->in[0].dtype, node->out[0].dtype};
    return elementwise_plan(ctx, node, plan,
                            &(elementwise_spec){.row = reinterpret_row, ARGS(types)});
}

static void propose(op_draft *draft)
{
    const dtype from = draft->in[0].dtype;
    dtype to = from;
    uint64_t seen = 0;
    for (dtype other = DT_I8; other < DT_COUNT; other++)
        if (dtype_in(other, ON_ALL | ON_NARROW) && dtype_bits(other) == dtype_bits(from) &&
            other != from && rng_one_in(draft->rng, ++seen))
            to = other;
    draft_set_int(draft, "to", onnx_datatype_number(to));
    draft->out[0].dtype = DT_NONE;
    /* A case's JSON cannot hold a NaN's payload. */
    draft_values(draft, &draft->in[0], dtype_is_float(from) ? -100 : 0, 100);
}

const op_def onnx_bit_cast[] = ONNX_VERSIONS(
    (SINCE(26, ON_ALL | ON_NARROW)), .name = "BitCast",
    .summary = "The input's bits, read as another datatype of the same width.",
    .notes = "Any byte but 0 becomes a true BOOL.", .verified = ONNX_VERIFIED,
    .meaning = "same_width_bit_cast", .inputs = PORTS({"input"}),
    .outputs = PORTS({"output", TYPE_U}), .types[TYPE_U].accepted = ON_ALL | ON_NARROW,
    .attrs = ATTRS(attrs, {ATTR(attrs, to, ATTR_ENUM), .names = onnx_datatype_names,
                           .doc = "The output's datatype."}),
    .infer = infer, .prepare = prepare, .propose = propose);
