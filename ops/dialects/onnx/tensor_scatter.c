#include "ops/core/cancel.h"
#include "ops/dialects/onnx/shared/narrow.h"
#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/blocks.h"
#include "ops/families/shape_rules.h"

enum { CACHE, UPDATE, STARTS };
enum { LINEAR, CIRCULAR };

typedef struct {
    int mode;
    int64_t axis;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *cache = &node->in[CACHE], *update = &node->in[UPDATE];
    int axis;
    if (cache->shape.rank == RANK_UNKNOWN)
        return true;
    if (!resolve_node_axis(ctx, node, &axis))
        return false;
    if (axis == 0)
        return fail_attribute(ctx, "axis", "axis names the batch's axis; give a later one");
    shape wanted = cache->shape;
    wanted.dims[axis] = SIZE_UNKNOWN;
    if (!require_shaped(ctx, update, wanted, "the cache's, with any number of steps"))
        return false;
    if (size_on(cache, axis) != SIZE_UNKNOWN && size_on(update, axis) > size_on(cache, axis))
        return fail_shape(ctx, update, "update has more steps than past_cache; give no more");
    return require_shaped(ctx, &node->in[STARTS], SHAPE_OF(size_on(cache, 0)), "[batch]") &&
           onnx_check_narrow(ctx, node) && infer_like_input(ctx, node);
}

static bool find_steps(op_ctx *ctx, const op_node *node, int64_t *places)
{
    const shape *cache = &node->in[CACHE].shape;
    const tensor *starts = &node->in[STARTS];
    int axis;
    if (!resolve_node_axis(ctx, node, &axis))
        return false;
    const int64_t room = cache->dims[axis], steps = node->in[UPDATE].shape.dims[axis];
    const bool wraps = ((const attrs *)node->attrs)->mode == CIRCULAR;
    if (!require_integers_within(ctx, starts, 0, wraps ? INT64_MAX : room - steps))
        return false;
    const size_t lines = shape_product(cache, 0, axis),
                 lines_per_item = shape_product(cache, 1, axis);
    pacer pace = {ctx};
    for (size_t line = 0; line < lines && keep_going(&pace, (size_t)steps); line++) {
        const int64_t start =
            tensor_is_present(starts) ? tensor_integer(starts, line / lines_per_item) : 0;
        for (int64_t step = 0; step < steps; step++)
            *places++ = (int64_t)line * room + (start % room + step) % room;
    }
    return ctx_check_time(ctx);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const shape *update = &node->in[UPDATE].shape;
    int axis;
    if (!resolve_node_axis(ctx, node, &axis))
        return false;
    const scatter_spec spec = {.start = move_whole(&node->in[CACHE].shape),
                               .updates = UPDATE,
                               .count = shape_product(update, 0, axis + 1),
                               .length = shape_product(update, axis + 1, update->rank),
                               .find = find_steps};
    return scatter_plan(ctx, node, plan, &spec);
}

static void propose(op_draft *draft)
{
    const shape cache = draft->in[CACHE].shape = draft_shape(draft, 2, MAX_RANK);
    const int64_t axis = rng_between(draft->rng, 1, cache.rank - 1), room = cache.dims[axis];
    shape *update = &draft->in[UPDATE].shape;
    *update = cache;
    update->dims[axis] = rng_between(draft->rng, 1, room);
    draft_set_int(draft, "axis", draft_spelling(draft, axis, cache.rank));
    const attrs *a = draft_attrs(draft);
    const int64_t last_start = a && a->mode == CIRCULAR ? 2 * room : room - update->dims[axis];
    draft_input(draft, STARTS, SHAPE_OF(cache.dims[0]), 0, (double)last_start);
}

const op_def onnx_tensor_scatter[] = ONNX_VERSIONS(
    (SINCE(24, ON_ALL | ON_COMPOUND | ON_NARROW)), .name = "TensorScatter",
    .summary = "The cache, with each batch item's update written from that item's index on.",
    .verified = ONNX_VERIFIED, .meaning = "cache_update",
    .inputs = PORTS({"past_cache"}, {"update"},
                    {"write_indices", TYPE_U, PORT_OPTIONAL, "0 if left out."}),
    .outputs = PORTS({"present_cache"}), .types[TYPE_U].accepted = ON_I64,
    .attrs = ATTRS(attrs,
                   {ATTR(attrs, mode, ATTR_ENUM), .names = NAMES("linear", "circular"),
                    .fallback = "linear", .doc = "With circular, steps past the end wrap around."},
                   {ATTR(attrs, axis, ATTR_INT), .fallback = "-2", .doc = "The steps' axis."}),
    .infer = infer, .prepare = prepare, .propose = propose);
