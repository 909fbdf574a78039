#include <inttypes.h>

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/points.h"
#include "ops/families/shape_rules.h"

enum { X, COSINES, SINES, POSITIONS };

typedef struct {
    bool interleaved;
    int64_t num_heads, rotary_embedding_dim;
} attrs;

typedef struct {
    int64_t batch, steps, head_size, pairs;
} sizes;

/* X's rank is known. */
static bool read_sizes(op_ctx *ctx, const op_node *node, sizes *s)
{
    const attrs *a = node->attrs;
    const tensor *x = &node->in[X];
    if (!require_rank_between(ctx, x, 3, 4))
        return false;
    *s = (sizes){size_on(x, 0), size_from_end(&x->shape, 1), size_from_end(&x->shape, 0)};
    if (x->shape.rank == 3 && !split_size(ctx, x, 2, a->num_heads, "num_heads", &s->head_size))
        return false;
    const int64_t rotated = a->rotary_embedding_dim > 0 ? a->rotary_embedding_dim : s->head_size;
    s->pairs = rotated == SIZE_UNKNOWN ? SIZE_UNKNOWN : rotated / 2;
    return s->head_size == SIZE_UNKNOWN || (rotated % 2 == 0 && rotated <= s->head_size) ||
           fail_attribute(ctx, "rotary_embedding_dim",
                          "%" PRId64 " of a head's %" PRId64
                          " elements would turn; give an even number, and no more than it has",
                          rotated, s->head_size);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *in = node->in;
    sizes s;
    node->tolerance = sum_tolerance(in[X].dtype);
    if (in[X].shape.rank == RANK_UNKNOWN)
        return true;
    if (!read_sizes(ctx, node, &s))
        return false;
    const bool has_positions = tensor_is_present(&in[POSITIONS]);
    const shape cache =
        has_positions ? SHAPE_OF(SIZE_UNKNOWN, s.pairs) : SHAPE_OF(s.batch, s.steps, s.pairs);
    return require_shaped(ctx, &in[COSINES], cache,
                          has_positions ? "[positions, pairs]" : "[batch, steps, pairs]") &&
           require_shaped(ctx, &in[SINES], in[COSINES].shape, "the shape of cos_cache") &&
           require_shaped(ctx, &in[POSITIONS], SHAPE_OF(s.batch, s.steps), "[batch, steps]") &&
           infer_like_input(ctx, node);
}

static bool check_positions(op_ctx *ctx, const op_node *node, const void *args,
                            const void **surveyed)
{
    return require_integers_within(ctx, &node->in[POSITIONS], 0,
                                   node->in[COSINES].shape.dims[0] - 1);
}

static real_sum rotated(const point *p)
{
    const sizes *s = p->args;
    const tensor *in = p->node->in;
    const double own = tensor_real(&in[X], p->index);
    const size_t place = p->index % (size_t)s->head_size, pairs = (size_t)s->pairs;
    if (place >= 2 * pairs)
        return (real_sum){own};
    const bool is_interleaved = ((const attrs *)p->node->attrs)->interleaved;
    const bool is_second = is_interleaved ? place % 2 == 1 : place >= pairs;
    const size_t pair = is_interleaved ? place / 2 : place % pairs,
                 gap = is_interleaved ? 1 : pairs;
    const double other = tensor_real(&in[X], is_second ? p->index - gap : p->index + gap);
    size_t row = (size_t)(p->at[0] * s->steps + p->at[in[X].shape.rank - 2]);
    if (tensor_is_present(&in[POSITIONS]))
        row = (size_t)tensor_integer(&in[POSITIONS], row);
    real_sum sum = one_term(own * tensor_real(&in[COSINES], row * pairs + pair));
    add_term(&sum, (is_second ? other : -other) * tensor_real(&in[SINES], row * pairs + pair));
    return sum;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    sizes s;
    return read_sizes(ctx, node, &s) &&
           points_plan(ctx, plan, &(point_spec){rotated, check_positions, 2, ARGS(s)});
}

static void propose(op_draft *draft)
{
    const int64_t batch = draft_small_size(draft, 2), steps = draft_small_size(draft, 4);
    const int64_t heads = draft_small_size(draft, 3), pairs = draft_small_size(draft, 4);
    const int64_t size = 2 * (pairs + rng_between(draft->rng, 0, 1)), positions = steps + 2;
    draft_set_int(draft, "num_heads", heads);
    draft_set_int(draft, "rotary_embedding_dim", size == 2 * pairs ? 0 : 2 * pairs);
    draft_input(draft, X,
                rng_one_in(draft->rng, 2) ? SHAPE_OF(batch, heads, steps, size)
                                          : SHAPE_OF(batch, steps, heads * size),
                -4, 4);
    const shape cache = tensor_is_present(&draft->in[POSITIONS]) ? SHAPE_OF(positions, pairs)
                                                                 : SHAPE_OF(batch, steps, pairs);
    draft_input(draft, COSINES, cache, -1, 1);
    draft_input(draft, SINES, cache, -1, 1);
    draft_input(draft, POSITIONS, SHAPE_OF(batch, steps), 0, (double)positions - 1);
}

const op_def onnx_rotary_embedding[] = ONNX_VERSIONS(
    (SINCE(23, ON_FLOATS & ~ON_F64)), .name = "RotaryEmbedding",
    .summary = "Turns pairs of a head's elements, each by an angle that depends on the position.",
    .notes = "Computed in FP64, then rounded once.", .verified = ONNX_VERIFIED,
    .meaning = "rotary_embedding",
    .inputs = PORTS({"X", .doc = "[batch, heads, steps, size], or [batch, steps, heads * size]"},
                    {"cos_cache"}, {"sin_cache"},
                    {"position_ids", TYPE_U, PORT_OPTIONAL, "Each step's row of the caches."}),
    .outputs = PORTS({"Y"}), .types[TYPE_U].accepted = ON_I64,
    .attrs = ATTRS(attrs,
                   {ATTR(attrs, interleaved, ATTR_BOOL), .fallback = "0",
                    .doc = "A pair is two neighbours, not one element from each half."},
                   {ATTR(attrs, num_heads, ATTR_INT), .optional = true, .max = INT32_MAX,
                    .doc = "How many heads an X of rank 3 holds."},
                   {ATTR(attrs, rotary_embedding_dim, ATTR_INT), .fallback = "0", .max = INT32_MAX,
                    .doc = "How many of a head's first elements turn; 0 for all."}),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);
