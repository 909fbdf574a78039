#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/dialects/onnx/shared/lp_norm.h"
#include "ops/dialects/onnx/shared/reduce.h"
#include "ops/families/lines.h"

typedef struct {
    int64_t axis, p;
} attrs;

/* The elements are first divided by the largest, so that no square overflows or vanishes. */
static void normalize(const line *l)
{
    const int64_t power = ((const attrs *)l->node->attrs)->p;
    const double *x = l->in;
    double *y = l->out, largest = 0, sum = 0;
    for (size_t i = 0; line_has(l, i); i++)
        largest = fmax(largest, fabs(x[i * l->step]));
    const double unit = largest > 0 && isfinite(largest) ? largest : 1;
    for (size_t i = 0; line_has(l, i); i++)
        sum += lp_term(x[i * l->step] / unit, power);
    const double norm = lp_root(sum, power);
    for (size_t i = 0; line_has(l, i); i++)
        y[i * l->step] = norm == 0 ? 0 : settled_f64(x[i * l->step] / unit / norm);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    int axis;
    return resolve_node_axis(ctx, node, &axis) &&
           lines_plan(ctx, plan, &(line_spec){1u << axis, .lane = DT_F64, .run = normalize});
}

static void propose(op_draft *draft)
{
    onnx_propose_axis(draft);
    draft_values(draft, &draft->in[0], -9, 9);
}

const op_def onnx_lp_normalization[] = ONNX_VERSIONS(
    (SINCE(1, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "LpNormalization",
    .summary = "Divides each line along `axis` by its p-norm.",
    .notes = "Computed in FP64, then rounded once. A line of zeros stays zeros.",
    .verified = ONNX_VERIFIED, .meaning = "lp_normalization", .inputs = PORTS({"input"}),
    .outputs = PORTS({"output"}),
    .attrs =
        ATTRS(attrs, {ATTR(attrs, axis, ATTR_INT), .fallback = "-1", .doc = "The lines' axis."},
              {ATTR(attrs, p, ATTR_INT), .fallback = "2", .min = 1, .max = 2, .samples = "2|1",
               .doc = "The power."}),
    .tolerance = WITHIN(1e-5, 0), .infer = onnx_infer_along_axis, .prepare = prepare,
    .propose = propose);
