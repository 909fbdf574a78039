#include <inttypes.h>

#include "ops/dialects/tflite/shared/layout.h"

enum { HIGHEST_RANK = 5 };

/* The entries of begin, end and strides use up the input's axes one by one. */
typedef struct {
    const slice_options *options;
    int_argument begin, end, strides;
    strided_move input, result;
    int axis;
} slicer;

static bool has_bit(int64_t mask, int64_t entry)
{
    return (mask >> entry & 1) != 0;
}

static void add_axis(slicer *s, int64_t size, size_t step)
{
    s->result.steps[s->result.extent.rank] = step;
    s->result.extent.dims[s->result.extent.rank++] = size;
}

static void keep_axes_until(slicer *s, int end)
{
    for (; s->axis < end; s->axis++)
        add_axis(s, s->input.extent.dims[s->axis], s->input.steps[s->axis]);
}

static int64_t position(int64_t index, int64_t size, int64_t stride)
{
    int64_t lowest = stride > 0 ? 0 : -1;
    index += index < 0 ? size : 0;
    return index < lowest ? lowest : index > size + lowest ? size + lowest : index;
}

static bool cut_known_axis(op_ctx *ctx, slicer *s, int64_t entry, int64_t size)
{
    const slice_options *o = s->options;
    int64_t stride = argument_at(&s->strides, entry), end = argument_at(&s->end, entry);
    int64_t begin = argument_at(&s->begin, entry);
    bool shrinks = has_bit(o->shrink_axis_mask, entry);
    if (stride == 0 || (shrinks && stride < 0))
        return fail_argument(ctx, &s->strides, "strides holds %" PRId64 " for axis %d%s; give 1",
                             stride, s->axis, shrinks ? ", which shrinks" : "");
    int64_t start =
        has_bit(o->begin_mask, entry) ? (stride > 0 ? 0 : size - 1) : position(begin, size, stride);
    s->result.offset += (size_t)start * s->input.steps[s->axis];
    if (shrinks)
        return start < size || fail_argument(ctx, &s->begin,
                                             "begin holds %" PRId64 " for axis %d, which shrinks "
                                             "and has size %" PRId64 "; give a position on it",
                                             begin, s->axis, size);
    int64_t stop = has_bit(o->end_mask, entry)
                       ? (stride > 0 ? size : -1)
                       : position(o->offset ? start + end : end, size, stride);
    int64_t length = slice_length(start, stop, stride);
    if (o->offset && length != slice_length(0, end, stride))
        return fail_argument(ctx, &s->end,
                             "end holds the offset %" PRId64 " from position %" PRId64
                             " on axis %d of size %" PRId64 "; stay within it, and mask no end",
                             end, start, s->axis, size);
    add_axis(s, length, s->input.steps[s->axis] * (size_t)stride);
    return true;
}

static bool cut_axis(op_ctx *ctx, slicer *s, int64_t entry)
{
    int64_t size = s->input.extent.dims[s->axis];
    if (size > INT32_MAX)
        return fail_argument(ctx, &s->begin, "axis %d has size %" PRId64 "; give at most %d",
                             s->axis, size, INT32_MAX);
    if (size != SIZE_UNKNOWN && s->begin.is_known && s->end.is_known && s->strides.is_known)
        return cut_known_axis(ctx, s, entry, size);
    if (!has_bit(s->options->shrink_axis_mask, entry))
        add_axis(s, SIZE_UNKNOWN, 0);
    return true;
}

/* For an input of known rank and a known number of entries. */
static bool find_move(op_ctx *ctx, const op_node *node, slicer *s)
{
    const slice_options *o = s->options;
    int rank = node->in[0].shape.rank;
    int64_t entries = s->begin.count;
    if (entries > HIGHEST_RANK + 1)
        return require_count(ctx, &s->begin, rank, "one for each axis");
    int64_t used = (1 << entries) - 1, ellipsis = o->ellipsis_mask & used;
    int added = __builtin_popcountll((uint64_t)(o->new_axis_mask & used & ~ellipsis));
    int named = (int)entries - added - (ellipsis != 0);
    if (ellipsis & (ellipsis - 1))
        return fail_attribute(ctx, "ellipsis_mask",
                              "ellipsis_mask is %" PRId64 "; set one bit at most",
                              o->ellipsis_mask);
    if ((o->new_axis_mask & ~used) || rank + added > HIGHEST_RANK)
        return fail_attribute(ctx, "new_axis_mask",
                              "new_axis_mask is %" PRId64 " for %" PRId64 " entries and rank %d; "
                              "set bits only for entries, up to rank %d",
                              o->new_axis_mask, entries, rank, HIGHEST_RANK);
    if (named > rank)
        return require_count(ctx, &s->begin, entries - named + rank, "to fit the input's rank");
    for (int64_t entry = 0; entry < entries; entry++) {
        if (has_bit(ellipsis, entry))
            keep_axes_until(s, s->axis + rank - named);
        else if (has_bit(o->new_axis_mask, entry))
            add_axis(s, 1, 0);
        else if (cut_axis(ctx, s, entry))
            s->axis++;
        else
            return false;
    }
    keep_axes_until(s, rank);
    return true;
}

static slicer slicer_for(const op_node *node)
{
    return (slicer){node->attrs, argument_named(node, "begin"), argument_named(node, "end"),
                    argument_named(node, "strides"), move_whole(&node->in[0].shape)};
}

bool tflite_infer_slice(op_ctx *ctx, op_node *node)
{
    slicer s = slicer_for(node);
    if (!require_rank_between(ctx, &node->in[0], 0, HIGHEST_RANK) || !require_list(ctx, &s.begin) ||
        !require_list(ctx, &s.end) || !require_list(ctx, &s.strides) ||
        !require_count(ctx, &s.end, s.begin.count, "as many as begin") ||
        !require_count(ctx, &s.strides, s.begin.count, "as many as begin"))
        return false;
    if (node->in[0].shape.rank == RANK_UNKNOWN || s.begin.count == SIZE_UNKNOWN)
        return true;
    if (!find_move(ctx, node, &s))
        return false;
    node->out[0].shape = s.result.extent;
    return true;
}

bool tflite_prepare_slice(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    slicer s = slicer_for(node);
    return find_move(ctx, node, &s) && strided_plan(ctx, plan, &s.result, 1);
}

static void draft_mask(op_draft *draft, const char *name, int64_t entries, bool is_one_bit)
{
    if (!draft->is_example && rng_one_in(draft->rng, 4))
        draft_set_int(draft, name,
                      is_one_bit ? 1 << rng_between(draft->rng, 0, entries - 1)
                                 : rng_between(draft->rng, 0, (1 << entries) - 1));
}

void draft_strided_slice(op_draft *draft, bool may_omit_axes)
{
    shape in = draft->in[0].shape = draft_shape(draft, 1, HIGHEST_RANK);
    int64_t begin[MAX_RANK], end[MAX_RANK], strides[MAX_RANK];
    int64_t entries =
        may_omit_axes && rng_one_in(draft->rng, 4) ? rng_between(draft->rng, 1, in.rank) : in.rank;
    for (int64_t i = 0; i < entries; i++)
        draft_slice(draft, in.dims[i], true, &begin[i], &end[i], &strides[i]);
    draft_argument(draft, "begin", begin, (size_t)entries);
    draft_argument(draft, "end", end, (size_t)entries);
    draft_argument(draft, "strides", strides, (size_t)entries);
    draft_mask(draft, "begin_mask", entries, false);
    draft_mask(draft, "shrink_axis_mask", entries, true);
    const slice_options *o = draft_attrs(draft);
    if (o && o->offset)
        return;
    draft_mask(draft, "end_mask", entries, false);
    draft_mask(draft, "ellipsis_mask", entries, true);
    draft_mask(draft, "new_axis_mask", entries, true);
}

void tflite_propose_slice(op_draft *draft)
{
    draft_strided_slice(draft, true);
}

bool tflite_require_plain_slice(op_ctx *ctx, const op_node *node, const char *kernel)
{
    const slice_options *o = node->attrs;
    int_argument begin = argument_named(node, "begin");
    const char *mask = o->ellipsis_mask ? "ellipsis_mask" : "new_axis_mask";
    if (o->ellipsis_mask || o->new_axis_mask)
        return fail_attribute(ctx, mask, "%s does not implement %s; give 0", kernel, mask);
    return require_count(ctx, &begin, node->in[0].shape.rank, "one for each axis");
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const slice_options *o = node->attrs;
    if (o->offset && (o->ellipsis_mask || o->new_axis_mask))
        return fail_key(
            ctx, ERR_UNSUPPORTED, "/attributes", "offset",
            "opserve lacks offset beside ellipsis_mask or new_axis_mask; give plain ends");
    int_argument begin = argument_named(node, "begin");
    return (!o->offset || require_count(ctx, &begin, node->in[0].shape.rank, "as offset needs")) &&
           tflite_infer_slice(ctx, node);
}

const op_def tflite_strided_slice[] = {
    {
        .name = "STRIDED_SLICE",
        .summary = "Takes begin:end:strides along each axis, as NumPy's indexing does.",
        .meaning = "slice",
        .inputs = PORTS({"input"}, {"begin", TYPE_U, PORT_VALUE}, {"end", TYPE_U, PORT_VALUE},
                        {"strides", TYPE_U, PORT_VALUE}),
        .types[TYPE_U].accepted = ON_I32,
        .prepare = tflite_prepare_slice,
        .propose = tflite_propose_slice,
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = TFLITE_NUMBERS | ON_BOOL | ON_U32 | ON_BYTES,
                          .may_be_quantized = TFLITE_CODES},
        .attrs = ATTRS(slice_options, TFLITE_SLICE_MASKS,
                       {ATTR(slice_options, offset, ATTR_BOOL), .fallback = "false",
                        .samples = "false|false|false|true", .doc = "end counts from begin."}),
        .notes = "Up to rank 5. Where TensorFlow Lite would leave the output unwritten, opserve "
                 "refuses: a shrinking axis with a negative stride or a begin past its end, or an "
                 "offset beyond the axis or for fewer entries than axes."
                 " XNNPACK gives the whole axis for some empty slices; opserve does not.",
        .verified = TFLITE_RUN,
        .infer = infer,
    },
    {0},
};
