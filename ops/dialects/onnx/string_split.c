#include "ops/core/span.h"
#include "ops/dialects/onnx/shared/onnx.h"

typedef struct {
    const char *delimiter;
    int64_t maxsplit;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    shape *parts = &node->out[0].shape;
    *parts = node->out[1].shape = node->in[0].shape;
    if (parts->rank == MAX_RANK)
        return fail_shape(ctx, node->in, "X has rank %d, which leaves no axis for the parts",
                          MAX_RANK);
    if (parts->rank != RANK_UNKNOWN)
        parts->dims[parts->rank++] = SIZE_UNKNOWN;
    return true;
}

typedef struct {
    byte_span rest, delimiter;
    bool has_more;
    uint64_t splits_left;
} splitter;

static void skip_spaces(byte_span *text)
{
    while (span_starts_with(*text, " "))
        *text = span_after(*text, 1);
}

static splitter start_splitting(const op_node *node, size_t index)
{
    const attrs *a = node->attrs;
    splitter s = {tensor_string(node->in, index), span_of(a->delimiter),
                  .splits_left =
                      node_has_attr(node, "maxsplit") ? (uint64_t)a->maxsplit : UINT64_MAX};
    if (s.delimiter.size == 0) {
        skip_spaces(&s.rest);
        while (span_ends_with(s.rest, " "))
            s.rest.size--;
    }
    s.has_more = s.rest.size > 0;
    return s;
}

static byte_span take_part(splitter *s)
{
    const byte_span mark = s->delimiter.size > 0 ? s->delimiter : span_of(" ");
    const char *found =
        s->splits_left-- > 0 ? memmem(s->rest.bytes, s->rest.size, mark.bytes, mark.size) : NULL;
    s->has_more = found != NULL;
    if (!found)
        return s->rest;
    const byte_span part = span_between(s->rest.bytes, found);
    s->rest = span_after(s->rest, part.size + mark.size);
    if (s->delimiter.size == 0)
        skip_spaces(&s->rest);
    return part;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    tensor *parts = &node->out[0], *counts = &node->out[1];
    const size_t count = tensor_count(node->in);
    counts->shape = parts->shape = node->in[0].shape;
    if (!tensor_allocate(ctx, counts))
        return false;
    int64_t most = 0;
    for (size_t i = 0; i < count && ctx_check_time(ctx); i++) {
        int64_t found = 0;
        for (splitter s = start_splitting(node, i); s.has_more; take_part(&s))
            found++;
        ((int64_t *)counts->data)[i] = found;
        most = found > most ? found : most;
    }
    parts->shape.dims[parts->shape.rank++] = most;
    parts->data = ctx_zeroed(ctx, tensor_count(parts), dtype_size(DT_BYTES));
    for (size_t i = 0; parts->data && i < count; i++) {
        size_t at = i * (size_t)most;
        for (splitter s = start_splitting(node, i); s.has_more;)
            if (!ctx_check_time(ctx) || !element_set_string(ctx, parts->data, at++, take_part(&s)))
                return false;
    }
    return parts->data && ctx_check_time(ctx);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

const op_def onnx_string_split[] = ONNX_VERSIONS(
    (SINCE(20, ON_BYTES)), .name = "StringSplit",
    .summary = "The parts of each string, on a new last axis, and how many there are.",
    .notes = "Empty strings fill the shorter rows. As in onnxruntime, an empty string has no "
             "parts, and without a delimiter only spaces part a string. ONNX's evaluator parts it "
             "at any white space.",
    .verified = ONNX_VERIFIED, .meaning = "string_split", .traits = OP_SIZES_OUTPUTS,
    .inputs = PORTS({"X"}), .outputs = PORTS({"Y"}, {"Z", TYPE_U}), .types[TYPE_U] = {ON_I64},
    .attrs = ATTRS(attrs,
                   {ATTR(attrs, delimiter, ATTR_TEXT), .fallback = "", .samples = " |e|,|ne||  ",
                    .doc = "If empty, runs of spaces part a string, and those at its ends go."},
                   {ATTR(attrs, maxsplit, ATTR_INT), .optional = true, .max = INT64_MAX,
                    .samples = "5|0|1|2", .doc = "The most places at which a string is cut."}),
    .infer = infer, .prepare = prepare);
