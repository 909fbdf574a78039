#include "ops/families/strided.h"

#include "ops/families/border.h"
#include "ops/families/in_place.h"
#include "ops/kernels/copy.h"

/* A work item is a band of rows: a multiple of any tile's side, and about this many elements. */
enum { BAND_ROWS = 64, BAND_ELEMENTS = 16384 };

/* Longer rows are cut into strips, so that one item stays short. */
enum { MOST_COLUMNS = 1 << 18 };

strided_move move_whole(const shape *s)
{
    strided_move move = {.extent = *s};
    shape_strides(s, move.steps);
    return move;
}

strided_move move_permuted(const shape *source, const int order[MAX_RANK])
{
    strided_move whole = move_whole(source), move = whole;
    for (int axis = 0; axis < source->rank; axis++) {
        move.extent.dims[axis] = source->dims[order[axis]];
        move.steps[axis] = whole.steps[order[axis]];
    }
    return move;
}

strided_move move_broadcast(const shape *source, const shape *result)
{
    strided_move whole = move_whole(source), move = {.extent = *result};
    for (int axis = 0; axis < source->rank; axis++)
        if (source->dims[axis] != 1)
            move.steps[axis + result->rank - source->rank] = whole.steps[axis];
    return move;
}

typedef struct {
    size_t count, to, from;
} copy_axis;

typedef struct {
    void (*kernel)(const copy_plane *);
    char *to;
    const char *from;
    size_t element_size;
    copy_axis axes[MAX_RANK + 2]; /* innermost first: columns, rows, then the others */
    int rank;
    size_t band_rows, bands, strips;
} copy_job;

/* Drops axes of one element, and joins neighbours that are evenly spaced on both sides. */
static void merge_axes(copy_job *job, const strided_move *move, const size_t *to_steps)
{
    for (int axis = move->extent.rank - 1; axis >= 0; axis--) {
        copy_axis next = {(size_t)move->extent.dims[axis], to_steps[axis], move->steps[axis]};
        copy_axis *last = job->rank > 0 ? &job->axes[job->rank - 1] : NULL;
        if (last && next.to == last->to * last->count && next.from == last->from * last->count)
            last->count *= next.count;
        else if (next.count > 1)
            job->axes[job->rank++] = next;
    }
    while (job->rank < 2)
        job->axes[job->rank++] = (copy_axis){1, 0, 0};
}

/* In a transposition, rows should be the axis along which the source is dense. */
static void choose_rows(copy_job *job)
{
    for (int axis = 2; axis < job->rank && job->axes[0].from > 1; axis++) {
        copy_axis dense = job->axes[axis];
        if (dense.from == 1) {
            job->axes[axis] = job->axes[1];
            job->axes[1] = dense;
        }
    }
}

static void copy_bands(void *state, size_t begin, size_t end, size_t worker)
{
    const copy_job *job = state;
    const copy_axis *columns = &job->axes[0], *rows = &job->axes[1];
    for (size_t item = begin; item < end; item++) {
        size_t band = item, column = 0;
        if (job->strips > 1) {
            band = item / job->strips;
            column = item % job->strips * MOST_COLUMNS;
        }
        size_t first = band % job->bands * job->band_rows, left = rows->count - first;
        size_t to = first * rows->to + column * columns->to;
        size_t from = first * rows->from + column * columns->from, rest = band / job->bands;
        for (const copy_axis *a = rows + 1; a < job->axes + job->rank; rest /= a++->count) {
            to += rest % a->count * a->to;
            from += rest % a->count * a->from;
        }
        job->kernel(&(copy_plane){
            .to = job->to + to * job->element_size,
            .from = job->from + (ptrdiff_t)(from * job->element_size),
            .rows = (ptrdiff_t)smaller(left, job->band_rows),
            .columns = (ptrdiff_t)smaller(columns->count - column, MOST_COLUMNS),
            .to_row = (ptrdiff_t)rows->to,
            .to_column = (ptrdiff_t)columns->to,
            .from_row = (ptrdiff_t)rows->from,
            .from_column = (ptrdiff_t)columns->from,
        });
    }
}

bool strided_copy(op_ctx *ctx, const strided_move *move, size_t element_size, const void *from,
                  const shape *whole, void *to)
{
    size_t count = shape_count(&move->extent), to_steps[MAX_RANK], start = 0;
    if (count == 0)
        return true;
    shape_strides(whole, to_steps);
    for (int axis = 0; axis < whole->rank; axis++)
        start += (size_t)move->origin[axis] * to_steps[axis];
    copy_job job = {.kernel = KERNEL(ctx->isa, copy)->plane[element_size],
                    .to = (char *)to + start * element_size,
                    .from = (const char *)from + move->offset * element_size,
                    .element_size = element_size};
    merge_axes(&job, move, to_steps);
    choose_rows(&job);
    size_t columns = job.axes[0].count, rows = job.axes[1].count;
    job.band_rows = BAND_ROWS * (1 + BAND_ELEMENTS / BAND_ROWS / columns);
    job.bands = parts_of(rows, job.band_rows);
    job.strips = parts_of(columns, MOST_COLUMNS);
    size_t items = count / columns / rows * job.bands * job.strips;
    return parallel_for(ctx, items, count / items, copy_bands, &job);
}

typedef struct {
    const strided_move *moves;
    size_t count;
    bool is_plain_copy;
} move_list;

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const move_list *list = state;
    if (list->is_plain_copy && node->out[0].data == node->in[0].data)
        return true;
    for (const strided_move *move = list->moves; move < list->moves + list->count; move++) {
        const tensor *out = &node->out[move->output];
        const void *from = move->constant ? move->constant : node->in[move->input].data;
        if (!strided_copy(ctx, move, dtype_size(out->dtype), from, &out->shape, out->data))
            return false;
    }
    return true;
}

const strided_move *strided_source(const op_node *node, const void *state, size_t index,
                                   size_t *source_index)
{
    int64_t at[MAX_RANK];
    shape_coordinates(&node->out[0].shape, index, at);
    for (const strided_move *move = ((const move_list *)state)->moves;; move++) {
        bool is_inside = move->output == 0;
        *source_index = move->offset;
        for (int axis = 0; axis < move->extent.rank; axis++) {
            int64_t within = at[axis] - move->origin[axis];
            is_inside &= within >= 0 && within < move->extent.dims[axis];
            *source_index += (size_t)within * move->steps[axis];
        }
        if (is_inside)
            return move;
    }
}

void trace_copy(op_trace *trace, const tensor *source, size_t index)
{
    trace_element(trace, source, index);
    trace_record(trace, "output", false, source->dtype,
                 (const char *)source->data + index * dtype_size(source->dtype), "copied");
}

static void trace(const op_node *node, const void *state, size_t index, op_trace *steps)
{
    size_t at;
    const strided_move *move = strided_source(node, state, index, &at);
    dtype type = node->out[0].dtype;
    if (move->constant)
        trace_record(steps, "output", false, type,
                     (const char *)move->constant + at * dtype_size(type),
                     "filled in, whatever the input's values");
    else
        trace_copy(steps, &node->in[move->input], at);
}

static bool plan_moves(op_ctx *ctx, op_plan *plan, move_list list)
{
    list.moves = ctx_copy(ctx, list.moves, list.count * sizeof *list.moves);
    *plan = (op_plan){ctx_copy(ctx, &list, sizeof list), execute, trace};
    return list.moves && plan->state;
}

bool strided_plan(op_ctx *ctx, op_plan *plan, const strided_move *moves, size_t count)
{
    return plan_moves(ctx, plan, (move_list){moves, count});
}

bool prepare_plain_copy(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    strided_move move = move_whole(&node->out[0].shape);
    return plan_moves(ctx, plan, (move_list){&move, 1, .is_plain_copy = true});
}

bool strided_may_overwrite(const op_node *node, const op_plan *plan, size_t input)
{
    return plan->execute == execute && ((const move_list *)plan->state)->is_plain_copy &&
           input == 0 && tensor_bytes(&node->in[0]) == tensor_bytes(&node->out[0]);
}

static bool repeats_one_element(const strided_move *move, const void *element)
{
    for (int axis = 0; axis < move->extent.rank; axis++)
        if (move->steps[axis] != 0)
            return false;
    return move->constant == element && move->offset == 0;
}

static bool copies_first_input(const op_node *node, const strided_move *move)
{
    const strided_move whole = move_whole(&node->in[0].shape);
    for (int axis = 0; axis < whole.extent.rank; axis++)
        if (move->steps[axis] != whole.steps[axis])
            return false;
    return !move->constant && move->input == 0 && move->offset == 0 &&
           shape_equal(&move->extent, &whole.extent);
}

bool strided_border(const op_node *node, const op_plan *plan, border *b)
{
    const move_list *list = plan->state;
    if (plan->execute != execute || list->count < 2 || node->output_count != 1 ||
        !list->moves->constant || node->input_count == 0 || tensor_count(&node->in[0]) == 0)
        return false;
    const strided_move *centre = &list->moves[list->count - 1];
    *b = (border){&node->in[0].shape, centre->origin, list->moves->constant};
    for (const strided_move *move = list->moves; move < centre; move++)
        if (!repeats_one_element(move, b->filler))
            return false;
    return node->in[0].dtype == node->out[0].dtype && copies_first_input(node, centre);
}
