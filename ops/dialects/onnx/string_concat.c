#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/strings.h"

/* The string of `in` that broadcasts to element `index` of `out`. */
static byte_span string_for(const tensor *in, const shape *out, size_t index)
{
    size_t source = 0, step = 1;
    for (int back = 0; back < in->shape.rank; back++) {
        const size_t own = (size_t)size_from_end(&in->shape, back);
        const size_t whole = (size_t)size_from_end(out, back);
        source += index % whole % own * step;
        step *= own;
        index /= whole;
    }
    return tensor_string(in, source);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    for (size_t i = 0, count = tensor_count(node->out); i < count; i++) {
        const byte_span parts[] = {string_for(&node->in[0], &node->out->shape, i),
                                   string_for(&node->in[1], &node->out->shape, i)};
        if (!element_join_strings(ctx, node->out->data, i, parts, 2, (byte_span){"", 0}) ||
            !ctx_check_time(ctx))
            return false;
    }
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

const op_def onnx_string_concat[] =
    ONNX_VERSIONS((SINCE(20, ON_BYTES)), .name = "StringConcat",
                  .summary = "Each string of X followed by that of Y, with broadcasting.",
                  .verified = ONNX_VERIFIED, .meaning = "string_concat",
                  .inputs = PORTS({"X"}, {"Y"}), .outputs = PORTS({"Z"}), .infer = infer_broadcast,
                  .prepare = prepare, .propose = propose_broadcast);
