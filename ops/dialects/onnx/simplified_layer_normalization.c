#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/pipeline.h"
#include "ops/families/row_norm.h"
#include "ops/families/sum_error.h"

extern const op_def onnx_rms_normalization[];

enum { X, SCALE };
enum { Y, INVERSE_ROOT };

typedef struct {
    int64_t axis;
    float epsilon;
    int stash_type;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *x = &node->in[X];
    const bool has_root = node->output_count > INVERSE_ROOT;
    /* The coarsest datatype decides: X's, Y's, or that of the root. */
    dtype coarsest =
        dtype_size(x->dtype) < dtype_size(node->out[Y].dtype) ? x->dtype : node->out[Y].dtype;
    node->tolerance = sum_tolerance(coarsest == DT_F64 && has_root ? DT_F32 : coarsest);
    int axis = 0;
    if (!check_normalized_rows(ctx, node, &axis))
        return false;
    if (has_root && x->shape.rank != RANK_UNKNOWN)
        node->out[INVERSE_ROOT].shape = shape_reduced(&x->shape, ~(axis_set)0 << axis, true);
    return infer_like_input(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    row_norm_spec spec = {.epsilon = ((const attrs *)node->attrs)->epsilon, .keeps_mean = true};
    if (!resolve_node_axis(ctx, node, &spec.axis))
        return false;
    if (node->output_count == 1)
        return row_norm_plan(ctx, plan, &spec);
    /* The family gives a mean before the root, and this operator has no output for that. */
    pipeline p;
    pipeline_start(&p, ctx, node);
    const pipe_value mean = pipeline_scratch(&p, "mean", DT_F32, node->out[INVERSE_ROOT].shape);
    stage *s =
        pipeline_add(&p, "normalized", VALUES(X, SCALE),
                     VALUES(pipeline_output(&p, Y), mean, pipeline_output(&p, INVERSE_ROOT)));
    pipeline_bound_by(&p, s, 1, 0);
    return s && row_norm_plan(ctx, &s->plan, &spec) && pipeline_finish(&p, plan);
}

static void propose(op_draft *draft)
{
    onnx_rms_normalization->propose(draft);
    draft->call.output_count = !draft->is_example && rng_one_in(draft->rng, 3) ? 2 : 1;
}

const op_def onnx_simplified_layer_normalization[] = ONNX_VERSIONS(
    (SINCE(1, ON_FLOATS)), .name = "SimplifiedLayerNormalization",
    .summary = "X / sqrt(mean(X^2) + epsilon) * scale, over `axis` and all later axes.",
    .notes =
        "ONNX lacks it: it is onnxruntime's name for RMSNormalization, and its optimizer writes "
        "it in the standard domain. The mean is found in FP64.",
    .verified = ONNX_RUNTIME_RUN, .meaning = "rms_normalization",
    .inputs = PORTS({"X"}, {"scale", TYPE_V}),
    .outputs = PORTS({"Y", TYPE_V}, {"inv_std_var", TYPE_U, PORT_OPTIONAL}),
    .types[TYPE_U].accepted = ON_F32, .types[TYPE_V].accepted = ON_FLOATS,
    .attrs =
        ATTRS(attrs, {ATTR(attrs, axis, ATTR_INT), .fallback = "-1", .doc = "A row's first axis."},
              {ATTR(attrs, epsilon, ATTR_F32), .fallback = "1e-5", .samples = "1e-5|1e-12|0.1",
               .doc = "Added to the mean square."},
              {ATTR(attrs, stash_type, ATTR_ENUM), .names = NAMES("", "FLOAT"), .fallback = "FLOAT",
               .samples = "FLOAT", .doc = "The datatype of inv_std_var."}),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);
