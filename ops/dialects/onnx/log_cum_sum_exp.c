#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/dialects/onnx/shared/reduce.h"
#include "ops/families/lines.h"
#include "ops/kernels/math64.h"

typedef struct {
    int64_t axis;
} attrs;

/* ln(e^a + e^b). Equal operands are set apart, since two infinities have no difference. */
static double log_add_exp(double a, double b)
{
    if (a == b)
        return a + M_LN2;
    return (a > b ? a : b) + log1p_f64(exp_f64(-fabs(a - b)));
}

static void accumulate(const line *l)
{
    const double *x = l->in;
    double *y = l->out, total = 0;
    for (size_t i = 0; line_has(l, i); i++) {
        total = i == 0 ? x[0] : log_add_exp(total, x[i * l->step]);
        y[i * l->step] = settled_f64(total);
    }
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    int axis;
    return resolve_node_axis(ctx, node, &axis) &&
           lines_plan(ctx, plan, &(line_spec){1u << axis, .lane = DT_F64, .run = accumulate});
}

const op_def onnx_log_cum_sum_exp[] = ONNX_VERSIONS(
    (SINCE(29, ON_FLOATS)), .name = "LogCumSumExp",
    .summary = "The logarithm of the running sum of e^X along one axis.",
    .notes = "Computed in FP64 without overflow, then rounded once.",
    .verified = ONNX_EVALUATOR_VERIFIED, .meaning = "log_cumulative_sum_exp",
    .inputs = PORTS({"X"}), .outputs = PORTS({"Y"}),
    .attrs = ATTRS(attrs, {ATTR(attrs, axis, ATTR_INT), .fallback = "0", .doc = "The sum's axis."}),
    .tolerance = WITHIN(1e-5, 1e-6), .infer = onnx_infer_along_axis, .prepare = prepare,
    .propose = onnx_propose_axis);
