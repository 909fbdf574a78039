#include <string.h>

#include "ops/dialects/tflite/shared/moves.h"

enum { WORK_PER_SEARCH = 32 };

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *lookups = &node->in[0], *keys = &node->in[1], *values = &node->in[2];
    if (!require_rank_between(ctx, lookups, 1, 1) ||
        !require_rank_between(ctx, values, 1, values->dtype == DT_BYTES ? 1 : MAX_RANK))
        return false;
    const int64_t count = lookups->shape.rank == 1 ? lookups->shape.dims[0] : SIZE_UNKNOWN;
    const int64_t rows = values->shape.rank > 0 ? values->shape.dims[0] : SIZE_UNKNOWN;
    if (rows == 0)
        return fail_shape(ctx, values, "values has no rows; give at least one");
    inherit_quantization(node, 2);
    node->out[0].shape = values->shape;
    node->out[0].shape.dims[0] = count;
    node->out[1].shape = (shape){1, {count}};
    return require_shape(ctx, keys, &(shape){1, {rows}}, "one for each row of values");
}

/* The kernel's bisection, which orders two keys by their wrapped difference. */
static size_t find_row(const int32_t *keys, size_t count, int32_t wanted)
{
    for (size_t low = 0, high = count; low < high;) {
        const size_t middle = (low + high) / 2;
        const int32_t order = (int32_t)((uint32_t)wanted - (uint32_t)keys[middle]);
        if (order == 0)
            return middle;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return SIZE_MAX;
}

static void look_up(void *state, size_t begin, size_t end, size_t worker)
{
    const op_node *node = state;
    const size_t rows = tensor_count(&node->in[1]), size = tensor_bytes(&node->in[2]) / rows;
    for (size_t i = begin; i < end; i++) {
        const size_t found = find_row(node->in[1].data, rows, ((const int32_t *)node->in->data)[i]);
        char *out = (char *)node->out[0].data + i * size;
        if (found == SIZE_MAX)
            memset(out, 0, size);
        else
            memcpy(out, (const char *)node->in[2].data + found * size, size);
        ((uint8_t *)node->out[1].data)[i] = found != SIZE_MAX;
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const shape *values = &node->in[2].shape;
    return parallel_for(ctx, tensor_count(node->in),
                        WORK_PER_SEARCH + shape_product(values, 1, values->rank), look_up,
                        (void *)node);
}

static void trace_one(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const size_t rows = tensor_count(&node->in[1]), length = tensor_count(&node->in[2]) / rows;
    const int32_t wanted = ((const int32_t *)node->in->data)[index / length];
    const size_t found = find_row(node->in[1].data, rows, wanted);
    trace_element(trace, node->in, index / length);
    if (found == SIZE_MAX)
        trace_integer(trace, "output", 0, "no key is that");
    else
        trace_element(trace, &node->in[2], found * length + index % length);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    *plan = (op_plan){NULL, execute, tensor_is_quantized(node->out) ? trace_one : NULL};
    return true;
}

static void propose(op_draft *draft)
{
    enum { MOST_ROWS = 9 };
    tensor *values = &draft->in[2];
    values->shape = draft_shape(draft, 1, values->dtype == DT_BYTES ? 1 : 3);
    values->shape.dims[0] = rng_between(draft->rng, 1, draft->is_example ? 3 : MOST_ROWS);
    int64_t keys[MOST_ROWS], key = -4;
    for (int64_t i = 0; i < values->shape.dims[0]; i++)
        keys[i] = key += rng_between(draft->rng, 1, 3);
    draft_list(draft, &draft->in[1], keys, (size_t)values->shape.dims[0]);
    draft->in[0].shape = (shape){1, {draft_size(draft)}};
    draft_values(draft, &draft->in[0], -4, (double)key + 1);
}

const op_def tflite_hashtable_lookup[] = {
    {
        .name = "HASHTABLE_LOOKUP",
        .summary = "The row of values that belongs to each key that is looked up.",
        .notes = "A missing key gives zero bytes, whatever the zero point, or an empty string. "
                 "The search bisects, so among keys that do not ascend it misses some.",
        .verified = TFLITE_RUN,
        .meaning = "sorted_lookup",
        .inputs = PORTS({"lookups", TYPE_U}, {"keys", TYPE_U, 0, "Ascending."}, {"values"}),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION},
                         {"hits", TYPE_V, PORT_IGNORES_QUANTIZATION, "1 where the key was found."}),
        .types[TYPE_T] = {.accepted = ON_ALL | ON_COMPOUND, .may_be_quantized = TFLITE_CODES},
        .types[TYPE_U].accepted = ON_I32,
        .types[TYPE_V].accepted = ON_U8,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};
