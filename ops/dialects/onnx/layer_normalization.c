#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/row_norm.h"
#include "ops/families/sum_error.h"

typedef struct {
    int64_t axis;
    float epsilon;
    int stash_type;
} attrs;

/* The datatype whose rounding the tolerance must allow for. */
static dtype coarsest_type(const op_node *node, dtype stash)
{
    dtype own = node->in[0].dtype;
    return stash == DT_BF16 || (own == DT_F64 && node->output_count > 1) ? stash : own;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *x = &node->in[0];
    dtype stash = onnx_dtype(((const attrs *)node->attrs)->stash_type);
    if (!dtype_in(stash, ON_F32 | ON_BF16))
        return fail_attribute(ctx, "stash_type", "stash_type is %s; give FLOAT or BFLOAT16",
                              onnx_datatype_names[((const attrs *)node->attrs)->stash_type]);
    node->tolerance = sum_tolerance(coarsest_type(node, stash));
    int axis = 0;
    if (!check_normalized_rows(ctx, node, &axis))
        return false;
    for (size_t i = 1; i < node->output_count; i++) {
        node->out[i].dtype = stash;
        if (x->shape.rank != RANK_UNKNOWN)
            node->out[i].shape = shape_reduced(&x->shape, ~(axis_set)0 << axis, true);
    }
    return infer_like_input(ctx, node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    row_norm_spec spec = {.epsilon = ((const attrs *)node->attrs)->epsilon};
    return resolve_node_axis(ctx, node, &spec.axis) && row_norm_plan(ctx, plan, &spec);
}

static void propose(op_draft *draft)
{
    shape x = draft->in[0].shape = draft_shape(draft, 1, MAX_RANK);
    int axis = draft->is_example ? 1 : (int)rng_between(draft->rng, 0, x.rank - 1);
    draft_set_int(draft, "axis", draft_spelling(draft, axis, x.rank));
    for (size_t i = 1; i <= 2; i++) {
        bool is_plain = draft->is_example || !rng_one_in(draft->rng, 5);
        axis_set ones = is_plain ? ~(~(axis_set)0 << axis) : (axis_set)rng_next(draft->rng);
        draft->in[i].shape = shape_reduced(&x, ones, !is_plain);
    }
    draft->call.output_count = draft->is_example ? 1 : (size_t)rng_between(draft->rng, 1, 3);
}

const op_def onnx_layer_normalization[] = ONNX_VERSIONS(
    (SINCE(1, ON_FLOATS)), .name = "LayerNormalization",
    .summary = "(X - mean) / sqrt(variance + epsilon) * Scale + B, over `axis` and all later axes.",
    .notes = "The mean and variance are found in FP64, in two passes, whatever stash_type says. "
             "The rest is computed in FP32, or FP64 for FP64. List more outputs to get Mean and "
             "InvStdDev. ONNX has it from opset 17; onnxruntime's optimizer writes it in earlier "
             "ones too.",
    .verified = ONNX_VERIFIED, .meaning = "layer_normalization",
    .inputs = PORTS({"X"}, {"Scale"}, {"B", TYPE_T, PORT_OPTIONAL}),
    .outputs = PORTS({"Y"}, {"Mean", TYPE_U, PORT_OPTIONAL}, {"InvStdDev", TYPE_U, PORT_OPTIONAL}),
    .types[TYPE_U].accepted = ON_F32 | ON_BF16,
    .attrs = ATTRS(
        attrs, {ATTR(attrs, axis, ATTR_INT), .fallback = "-1", .doc = "A row's first axis."},
        {ATTR(attrs, epsilon, ATTR_F32), .fallback = "1e-5", .samples = "1e-5|1e-12|0.1",
         .doc = "Added to the variance."},
        {ATTR(attrs, stash_type, ATTR_ENUM), .names = onnx_datatype_names, .fallback = "FLOAT",
         .samples = "FLOAT", .doc = "The datatype of Mean and InvStdDev."}),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);
