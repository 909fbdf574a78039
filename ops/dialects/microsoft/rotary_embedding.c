#include "ops/dialects/microsoft/shared/microsoft.h"
#include "ops/families/pipeline.h"

extern const op_def onnx_rotary_embedding[];

enum { INPUT, POSITIONS, COSINES, SINES };

typedef struct {
    bool interleaved, is_packed_batching;
    int64_t num_heads, rotary_embedding_dim;
    float scale;
} attrs;

/* [batch, steps], for an input whose rank is 3 or 4. */
static shape steps_of(const tensor *input)
{
    return SHAPE_OF(input->shape.dims[0], size_from_end(&input->shape, 1));
}

static bool is_first_position(const tensor *positions)
{
    return positions->shape.rank == 0 || positions->shape.rank == 1;
}

/* `in` has the standard operator's inputs. Without num_heads, a head is as wide as the caches. */
static bool standard_view(op_ctx *ctx, const op_node *node, tensor *in, op_node *view)
{
    attrs *a = ctx_copy(ctx, node->attrs, sizeof *a);
    if (!a)
        return false;
    op_node own = node_with_inputs(node, in, SINES + 1);
    own.attrs = a;
    const int64_t pairs = size_of_last(&in[1]);
    if (a->num_heads == 0 && in[0].shape.rank == 3) {
        a->num_heads =
            pairs > 0 && size_of_last(&in[0]) >= 2 * pairs ? size_of_last(&in[0]) / pairs / 2 : 1;
        own.attrs_given = UINT32_MAX;
    }
    return node_as_standard(ctx, &own, onnx_rotary_embedding, view);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *own = node->in;
    tensor in[] = {own[INPUT], own[COSINES], own[SINES], own[POSITIONS]};
    if (is_first_position(&own[POSITIONS])) {
        if (!require_one_number(ctx, &own[POSITIONS]))
            return false;
        in[COUNT_OF(in) - 1].shape.rank = RANK_UNKNOWN;
    }
    if (!shape_is_known(&own[INPUT].shape) || !shape_is_known(&own[COSINES].shape))
        return infer_like_input(ctx, node);
    op_node view;
    if (!standard_view(ctx, node, in, &view) || !onnx_rotary_embedding->infer(ctx, &view))
        return false;
    node->tolerance = view.tolerance;
    return true;
}

static bool count_on(op_ctx *ctx, const op_node *node, const void *unused)
{
    const uint64_t first = (uint64_t)tensor_integer(node->in, 0);
    uint64_t *positions = node->out->data;
    for (size_t i = 0, count = tensor_count(node->out); i < count; i++)
        positions[i] = first + i % (size_t)node->out->shape.dims[1];
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    pipeline p;
    pipeline_start(&p, ctx, node);
    pipe_value positions = POSITIONS;
    if (is_first_position(&node->in[POSITIONS])) {
        positions = pipeline_scratch(&p, "position_ids", DT_I64, steps_of(&node->in[INPUT]));
        stage *s = pipeline_add(&p, "each step's position", VALUES(POSITIONS), VALUES(positions));
        if (s)
            s->plan.execute = count_on;
    }
    stage *s = pipeline_add(&p, "rotated", VALUES(INPUT, COSINES, SINES, positions),
                            VALUES(pipeline_output(&p, 0)));
    pipeline_bound_by(&p, s, 1, 0);
    return s && standard_view(ctx, &s->node, s->node.in, &s->node) &&
           onnx_rotary_embedding->prepare(ctx, &s->node, &s->plan) && pipeline_finish(&p, plan);
}

static void propose(op_draft *draft)
{
    tensor *own = draft->in, in[] = {own[INPUT], own[COSINES], own[SINES], own[POSITIONS]};
    op_draft view = draft_with_inputs(draft, in, COUNT_OF(in));
    onnx_rotary_embedding->propose(&view);
    *draft = draft_with_inputs(&view, own, COUNT_OF(in));
    own[INPUT] = in[0];
    own[COSINES] = in[1];
    own[SINES] = in[2];
    own[POSITIONS] = in[3];
    const attrs *a = draft_attrs(draft);
    if (a && a->rotary_embedding_dim == 0 && rng_one_in(draft->rng, 2))
        draft_unset(draft, "num_heads");
    if (rng_one_in(draft->rng, 3))
        draft_input(draft, POSITIONS, SHAPE_OF(1), 0, 2);
}

const op_def microsoft_rotary_embedding[] = {
    {
        .name = "RotaryEmbedding",
        .summary = "onnx.RotaryEmbedding with the positions second, where one number stands for "
                   "the first step's.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "rotary_embedding_by_position",
        .inputs =
            PORTS({"input", .doc = "[batch, heads, steps, size], or [batch, steps, heads * size]"},
                  {"position_ids", TYPE_U, .doc = "[batch, steps], or [1]"},
                  {"cos_cache", .doc = "[positions, pairs]"}, {"sin_cache"}),
        .outputs = PORTS({"output"}),
        .types = {[TYPE_T] = {ON_F32 | ON_F16}, [TYPE_U] = {ON_I64}},
        .attrs =
            ATTRS(attrs,
                  {ATTR(attrs, interleaved, ATTR_BOOL), .fallback = "0",
                   .doc = "A pair is two neighbours, not one element from each half."},
                  {ATTR(attrs, num_heads, ATTR_INT), .fallback = "0", .max = INT32_MAX,
                   .doc = "In an input of rank 3; 0 if a head is as wide as the caches."},
                  {ATTR(attrs, rotary_embedding_dim, ATTR_INT), .fallback = "0", .max = INT32_MAX,
                   .doc = "How many of a head's first elements turn; 0 for all."},
                  {ATTR(attrs, is_packed_batching, ATTR_BOOL), .fallback = "0", .samples = "0",
                   .doc = "It changes no result."},
                  {ATTR(attrs, scale, ATTR_F32), .fallback = "1",
                   .doc = "onnxruntime does not read it on the CPU."}),
        .tolerance = SUM_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
