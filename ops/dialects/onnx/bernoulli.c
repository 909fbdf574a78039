#include "ops/core/cancel.h"
#include "ops/dialects/onnx/shared/random_fill.h"
#include "ops/families/lanes.h"

typedef struct {
    int dtype;
    float seed;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    return onnx_infer_stated_dtype(ctx, node, ((const attrs *)node->attrs)->dtype) &&
           infer_like_input(ctx, node);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *chances = &node->in[0], *out = &node->out[0];
    random_draws draws =
        start_draws(node, ((const attrs *)node->attrs)->seed, float_lane(chances->dtype));
    pacer pace = {ctx};
    for (size_t i = 0, count = tensor_count(out); i < count && keep_going(&pace, 1); i++) {
        const bool is_hit = draw_uniform(&draws) < tensor_real(chances, i);
        if (dtype_is_float(out->dtype))
            element_set_real(out->dtype, out->data, i, is_hit);
        else
            element_set_bits(out->dtype, out->data, i, is_hit);
    }
    return ctx_check_time(ctx);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

static void propose(op_draft *draft)
{
    draft_values(draft, &draft->in[0], 0, 1);
    draft_seed(draft);
}

const op_def onnx_bernoulli[] = ONNX_VERSIONS(
    (SINCE(15, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Bernoulli",
    .summary = "1 with the probability that the input gives, and otherwise 0.",
    .notes = "It is 1 where a uniform draw is below the input. ONNX's function body, which "
             "onnxruntime runs, has that the wrong way round. " RANDOM_NOTES,
    .verified = ONNX_RUNTIME_RUN, .meaning = "bernoulli", .traits = OP_IS_RANDOM,
    .inputs = PORTS({"input"}), .outputs = PORTS({"output", TYPE_U}),
    .types[TYPE_U].accepted = ON_ALL,
    .attrs = ATTRS(attrs, ONNX_STATED_DTYPE(attrs, "FLOAT|BOOL|INT32|DOUBLE"), RANDOM_SEED(attrs)),
    .infer = infer, .prepare = prepare, .propose = propose);
