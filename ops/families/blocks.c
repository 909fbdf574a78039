#include <inttypes.h>
#include <string.h>

#include "ops/core/cancel.h"
#include "ops/families/blocks.h"
#include "ops/families/remap.h"

/* NULL on failure. */
static const int64_t *find_places(op_ctx *ctx, const op_node *node, block_finder *find,
                                  size_t count)
{
    int64_t *places = ctx_alloc(ctx, count, sizeof *places);
    return places && find(ctx, node, places) ? places : NULL;
}

typedef struct {
    size_t length;
    block_finder *find;
} gathering;

static bool gather(op_ctx *ctx, const op_node *node, const void *state)
{
    const gathering *g = state;
    const tensor *in = &node->in[0], *out = &node->out[0];
    const size_t count = tensor_count(out) / g->length;
    const remap map = {.from = {2, {(int64_t)(tensor_count(in) / g->length), (int64_t)g->length}},
                       .to = {2, {(int64_t)count, (int64_t)g->length}},
                       .sources = {find_places(ctx, node, g->find, count)}};
    return map.sources[0] && remap_copy(ctx, &map, dtype_size(in->dtype), in->data, out->data);
}

static void trace_gather(const op_node *node, const void *state, size_t index, op_trace *steps)
{
    const gathering *g = state;
    const int64_t *places =
        find_places(steps->ctx, node, g->find, tensor_count(&node->out[0]) / g->length);
    if (places)
        trace_copy(steps, &node->in[0],
                   (size_t)places[index / g->length] * g->length + index % g->length);
}

bool gather_plan(op_ctx *ctx, op_plan *plan, size_t length, block_finder *find)
{
    const gathering g = {length, find};
    *plan = (op_plan){ctx_copy(ctx, &g, sizeof g), gather, trace_gather};
    return plan->state != NULL;
}

static const char *start_of(const scatter_spec *s, const op_node *node)
{
    return s->start.constant ? s->start.constant : node->in[s->start.input].data;
}

static size_t first_update(const scatter_spec *s, const op_node *node, size_t block)
{
    return tensor_count(&node->in[s->updates]) == 1 ? 0 : block * s->length;
}

static void apply_updates(const scatter_spec *s, const tensor *updates, size_t first, size_t count,
                          void *target)
{
    const size_t size = dtype_size(updates->dtype);
    const char *source = (const char *)updates->data + first * size;
    if (s->combine)
        s->combine->on[updates->dtype](&(row){count, {source, target}, target});
    else
        memcpy(target, source, count * size);
}

static bool scatter(op_ctx *ctx, const op_node *node, const void *state)
{
    const scatter_spec *s = state;
    const tensor *out = &node->out[0], *updates = &node->in[s->updates];
    const size_t size = dtype_size(out->dtype);
    const size_t step = first_update(s, node, 1);
    const int64_t *places = find_places(ctx, node, s->find, s->count);
    if (!places || !strided_copy(ctx, &s->start, size, start_of(s, node), &out->shape, out->data))
        return false;
    pacer pace = {ctx};
    for (size_t i = 0; i < s->count && keep_going(&pace, 1 + s->length); i++) {
        if (places[i] < 0)
            continue;
        char *target = (char *)out->data + (size_t)places[i] * s->length * size;
        if (s->combine)
            apply_updates(s, updates, i * step, s->length, target);
        else
            memcpy(target, (const char *)updates->data + i * step * size, s->length * size);
    }
    return ctx_check_time(ctx);
}

static void trace_scatter(const op_node *node, const void *state, size_t index, op_trace *steps)
{
    const scatter_spec *s = state;
    const tensor *out = &node->out[0], *updates = &node->in[s->updates];
    const int64_t *places = find_places(steps->ctx, node, s->find, s->count);
    const size_t size = dtype_size(out->dtype);
    const bool starts_whole = !s->start.constant && tensor_count(&node->in[s->start.input]) > 1;
    uint64_t value;
    size_t hits = 0;
    memcpy(&value, start_of(s, node) + (starts_whole ? index * size : 0), size);
    trace_record(steps, "start", false, out->dtype, &value, "what the element holds at first");
    for (size_t i = 0; places && i < s->count; i++) {
        if (places[i] != (int64_t)(index / s->length))
            continue;
        const size_t at = first_update(s, node, i) + index % s->length;
        trace_element(steps, updates, at);
        apply_updates(s, updates, at, 1, &value);
        hits++;
    }
    trace_record(steps, "output", false, out->dtype, &value, "after %zu update%s", hits,
                 plural(hits));
}

bool scatter_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const scatter_spec *spec)
{
    scatter_spec s = *spec;
    s.start.extent = node->out[0].shape;
    *plan = (op_plan){ctx_copy(ctx, &s, sizeof s), scatter, trace_scatter};
    return plan->state != NULL;
}

bool find_diagonals(op_ctx *ctx, const op_node *node, int64_t *places)
{
    const shape *out = &node->out[0].shape;
    const int64_t rows = size_from_end(out, 1), columns = size_from_end(out, 0);
    for (int64_t first = 0, count = (int64_t)shape_count(out); first < count;
         first += rows * columns)
        for (int64_t i = 0; i < rows && i < columns; i++)
            *places++ = first + i * (columns + 1);
    return true;
}

bool read_position(op_ctx *ctx, const tensor *indices, size_t at, int64_t size, int64_t *index)
{
    *index = tensor_integer(indices, at);
    return (*index >= 0 && *index < size) ||
           fail_key(ctx, ERR_SHAPE, indices->path, "data",
                    "element %zu of %s is %" PRId64 ", but its axis has size %" PRId64
                    "; give an index from 0 to below that",
                    at, indices->name, *index, size);
}

bool read_coordinates(op_ctx *ctx, const tensor *indices, size_t count, const shape *s, int depth,
                      int64_t *places)
{
    for (size_t i = 0, at = 0; i < count; i++) {
        places[i] = 0;
        for (int axis = 0; axis < depth; axis++) {
            int64_t index;
            if (!read_position(ctx, indices, at++, s->dims[axis], &index))
                return false;
            places[i] = places[i] * s->dims[axis] + index;
        }
    }
    return true;
}

void draft_coordinates(op_draft *draft, tensor *indices, const shape *s, int depth)
{
    if (!tensor_allocate(draft->ctx, indices))
        return;
    for (size_t i = 0; i < tensor_count(indices); i++) {
        const int64_t index = rng_between(draft->rng, 0, s->dims[i % (size_t)depth] - 1);
        element_set_bits(indices->dtype, indices->data, i, (uint64_t)index);
    }
}
