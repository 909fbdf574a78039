#include "ops/dialects/onnx/shared/cosine_window.h"

#include "ops/families/points.h"
#include "ops/families/shape_rules.h"
#include "ops/kernels/math64.h"

enum { TERMS = 3 };

bool infer_cosine_window(op_ctx *ctx, op_node *node)
{
    tensor *out = &node->out[0];
    const int type = ((const cosine_window_attrs *)node->attrs)->output_datatype;
    out->shape.rank = 1;
    if (!read_size(ctx, &node->in[0], 0, &out->shape.dims[0]) ||
        !onnx_dtype_attribute(ctx, "output_datatype", type, &out->dtype))
        return false;
    points_estimate(node, TERMS);
    return true;
}

static real_sum window_at(const point *p)
{
    const double *factors = p->args;
    const bool is_periodic = ((const cosine_window_attrs *)p->node->attrs)->periodic;
    const double period = (double)(p->node->out[0].shape.dims[0] - !is_periodic);
    const double t = 2 * M_PI * (double)p->index / period;
    return (real_sum){factors[0] - factors[1] * cos_f64(t) + factors[2] * cos_f64(2 * t), 1};
}

bool cosine_window_plan(op_ctx *ctx, op_plan *plan, double a, double b, double c)
{
    const double factors[TERMS] = {a, b, c};
    return points_plan(ctx, plan, &(point_spec){window_at, .terms = TERMS, ARGS(factors)});
}

void propose_cosine_window(op_draft *draft)
{
    draft_input(draft, 0, (shape){0}, 3, draft->is_example ? 6 : 40);
}
