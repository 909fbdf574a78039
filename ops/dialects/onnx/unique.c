#include "ops/core/byte_string.h"
#include "ops/dialects/onnx/shared/selection.h"
#include "ops/families/order.h"
#include "ops/families/shape_rules.h"

enum { Y, FIRST_PLACES, INVERSE, COUNTS };

typedef struct {
    int64_t axis;
    bool sorted;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    enum { MOST_COMPARISONS = 32 };
    sliced s;
    if (!read_slices(ctx, node, &s))
        return false;
    const int64_t count = s.shape.rank == RANK_UNKNOWN ? SIZE_UNKNOWN : s.shape.dims[s.axis];
    s.shape.dims[s.axis] = SIZE_UNKNOWN;
    node->out[Y].shape = s.shape;
    for (size_t i = FIRST_PLACES; i < node->output_count; i++)
        node->out[i].shape = SHAPE_OF(i == INVERSE ? count : SIZE_UNKNOWN);
    node->work = MOST_COMPARISONS * fmax((double)tensor_count(&node->in[0]), (double)count);
    return true;
}

#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_elements(const tensor *t, size_t a, size_t b)
{
    if (t->dtype == DT_BYTES)
        return span_order(tensor_string(t, a), tensor_string(t, b));
    if (dtype_is_signed_integer(t->dtype))
        return THREE_WAY(tensor_integer(t, a), tensor_integer(t, b));
    if (!dtype_is_float(t->dtype))
        return THREE_WAY(element_bits(t->dtype, t->data, a), element_bits(t->dtype, t->data, b));
    const double x = tensor_real(t, a), y = tensor_real(t, b);
    return isnan(x) || isnan(y) ? THREE_WAY(x != x, y != y) : THREE_WAY(x, y);
}

typedef struct {
    const tensor *x;
    sliced slices;
} subject;

static int compare_slices(const void *args, size_t a, size_t b, pacer *pace)
{
    const subject *of = args;
    const sliced *s = &of->slices;
    int order = 0;
    for (size_t i = 0; order == 0 && i < s->outer * s->inner && keep_going(pace, 1); i++) {
        const size_t first = i / s->inner * s->count * s->inner + i % s->inner;
        order = compare_elements(of->x, first + a * s->inner, first + b * s->inner);
    }
    return order;
}

/* Each array has an entry for every slice. */
typedef struct {
    size_t *first_like; /* the first slice that equals it */
    size_t *kept;       /* those first ones, in the output's order */
    size_t kept_count;
} likeness;

static bool find_likeness(op_ctx *ctx, const subject *of, bool is_sorted, likeness *found)
{
    const size_t count = of->slices.count;
    size_t *order = sorted_items(ctx, count, compare_slices, of);
    *found = (likeness){ctx_zeroed(ctx, count, sizeof(size_t)), order};
    if (!order || !found->first_like)
        return false;
    pacer pace = {ctx};
    for (size_t i = 0, first = 0; i < count && keep_going(&pace, 1); i++) {
        if (i == 0 || compare_slices(of, first, order[i], &pace) != 0)
            first = order[i];
        found->first_like[order[i]] = first;
    }
    for (size_t i = 0; i < count; i++) {
        const size_t slice = is_sorted ? order[i] : i;
        if (found->first_like[slice] == slice)
            found->kept[found->kept_count++] = slice;
    }
    return ctx_check_time(ctx);
}

static bool list_places(op_ctx *ctx, const op_node *node, size_t count, const likeness *found)
{
    int64_t *lists[COUNTS + 1];
    for (size_t i = FIRST_PLACES; i <= COUNTS; i++) {
        const size_t length = i == INVERSE ? count : found->kept_count;
        if (!(lists[i] = ctx_zeroed(ctx, length, sizeof(int64_t))))
            return false;
        if (i < node->output_count) {
            node->out[i].shape = SHAPE_OF((int64_t)length);
            node->out[i].data = lists[i];
        }
    }
    for (size_t i = 0; i < found->kept_count; i++) {
        lists[FIRST_PLACES][i] = (int64_t)found->kept[i];
        lists[INVERSE][found->kept[i]] = (int64_t)i;
    }
    for (size_t i = 0; i < count; i++) {
        lists[INVERSE][i] = lists[INVERSE][found->first_like[i]];
        lists[COUNTS][lists[INVERSE][i]]++;
    }
    return true;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    subject of = {&node->in[0]};
    likeness found;
    return read_slices(ctx, node, &of.slices) &&
           find_likeness(ctx, &of, ((const attrs *)node->attrs)->sorted, &found) &&
           keep_slices(ctx, node, &of.slices, found.kept, found.kept_count) &&
           list_places(ctx, node, of.slices.count, &found);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

/* Few different values, so that some repeat. */
static void propose(op_draft *draft)
{
    tensor *x = &draft->in[0];
    draft_slices(draft);
    draft_values(draft, x, -2, 2);
    for (size_t i = 0; x->data && dtype_is_float(x->dtype) && i < tensor_count(x); i++)
        element_set_real(x->dtype, x->data, i, round(tensor_real(x, i)) + 0.5);
    draft_output_count(draft, 1);
}

const op_def onnx_unique[] = ONNX_VERSIONS(
    (SINCE(11, ONNX_TENSORS | ON_BYTES), SINCE(28, ON_ALL | ON_BYTES)), .name = "Unique",
    .summary = "The different slices along `axis`, or else the different elements.",
    .notes = "-0 equals 0. All NaNs are equal, and sort last, as in NumPy.",
    .verified = ONNX_VERIFIED, .meaning = "unique_slices", .traits = OP_SIZES_OUTPUTS,
    .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y"}, {"indices", TYPE_U, PORT_OPTIONAL, "Where each first occurs in X."},
                     {"inverse_indices", TYPE_U, PORT_OPTIONAL, "Where each of X's is in Y."},
                     {"counts", TYPE_U, PORT_OPTIONAL}),
    .types[TYPE_U].accepted = ON_I64,
    .attrs = ATTRS(
        attrs,
        {ATTR(attrs, axis, ATTR_INT), .optional = true, .doc = "If left out, X is flattened."},
        {ATTR(attrs, sorted, ATTR_BOOL), .fallback = "1",
         .doc = "Y is in rising order, not in that of first occurrence."}),
    .infer = infer, .prepare = prepare, .propose = propose);
