#include "ops/dialects/onnx/shared/random_fill.h"

#include "ops/families/axes.h"
#include "ops/families/lanes.h"
#include "ops/families/points.h"

bool onnx_infer_random(op_ctx *ctx, op_node *node)
{
    tensor *out = &node->out[0];
    if (!onnx_infer_stated_dtype(ctx, node, ((const random_attrs *)node->attrs)->dtype))
        return false;
    if (node->input_count > 0)
        return infer_like_input(ctx, node);
    const int_argument sizes = argument_named(node, "shape");
    return argument_as_shape(ctx, out, &sizes, 0, &out->shape);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    enum { WORK_PER_DRAW = 8 };
    const random_attrs *a = node->attrs;
    const tensor *out = &node->out[0];
    const dtype lane = float_lane(out->dtype);
    const bool is_normal = node->def->variant == NORMAL_DRAWS;
    const double factor = is_normal ? a->scale : in_lane(lane, (double)a->high - a->low);
    const double offset = is_normal ? a->mean : a->low;
    random_draws draws = start_draws(node, a->seed, lane);
    pacer pace = {ctx};
    for (size_t i = 0, count = tensor_count(out); i < count && keep_going(&pace, WORK_PER_DRAW);
         i++) {
        const double drawn = is_normal ? draw_normal(&draws) : draw_uniform(&draws);
        element_set_real(out->dtype, out->data, i,
                         settled_f64(in_lane(lane, drawn * factor) + offset));
    }
    return ctx_check_time(ctx);
}

bool onnx_prepare_random(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

void draft_seed(op_draft *draft)
{
    draft_set_int(draft, "seed", rng_between(draft->rng, 0, 1 << 24));
}

void onnx_propose_random(op_draft *draft)
{
    const shape s = draft_shape(draft, 1, MAX_RANK);
    draft_set_ints(draft, "shape", s.dims, (size_t)s.rank);
    draft_set_int(draft, "dtype", onnx_datatype_number(draft->out[0].dtype));
    draft_seed(draft);
}
