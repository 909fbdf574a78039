/* A dump's tensors, cut into their values for each step and turn. */
#include <string.h>

#include "api/models/unrolled_call.h"

/* How one of the case's tensors holds the values of a tensor of the file. */
typedef struct {
    value_grid grid;
    bool has_steps, has_turns; /* as leading axes */
    size_t turns;              /* the size of that axis, which may not be the grid's */
} stacking;

/* The first tensor that the grid has, or NOWHERE. */
static size_t first_value(const value_grid *grid)
{
    for (size_t i = 0; i < grid->rows * grid->columns; i++)
        if (grid->tensors[i] != NOWHERE)
            return grid->tensors[i];
    return NOWHERE;
}

/* Whether `sent` has as many elements as `count` values like `one`. */
static bool holds_so_many(const tensor *sent, const tensor *one, size_t count)
{
    return shape_is_known(&one->shape) && tensor_count(sent) % count == 0 &&
           tensor_count(sent) / count == tensor_count(one);
}

/* The sizes tell, so that `step` and `turn` can choose a node while the dump holds all values.
 * `all` has every turn of every step. */
static bool find_stacking(op_ctx *ctx, const unrolling *u, size_t number, const tensor *sent,
                          const value_grid *all, stacking *s)
{
    const tensor *one = &u->run.graph.tensors[first_value(all)].tensor;
    const size_t steps = all->rows;
    const bool fits_all_steps =
        holds_so_many(sent, one, steps) || holds_so_many(sent, one, steps * all->columns);
    s->has_steps = u->whole.steps > 0 && (u->step == UNSTATED || fits_all_steps);
    const size_t step = s->has_steps ? UNSTATED : u->step;
    if (!select_values(ctx, u, number, step, EVERY_TURN, &s->grid))
        return false;
    const size_t turns = s->turns = s->grid.columns;
    s->has_turns =
        is_in_subgraph(u, number) &&
        (u->turn == EVERY_TURN || (turns > 1 && holds_so_many(sent, one, s->grid.rows * turns)));
    if (s->has_turns && sent->shape.rank == one->shape.rank + s->has_steps + 1 &&
        sent->shape.rank > 1)
        s->turns = (size_t)sent->shape.dims[s->has_steps];
    if (s->has_turns)
        return true;
    s->turns = 1;
    return select_values(ctx, u, number, step, u->turn, &s->grid);
}

/* Makes `part` the first of the values that it holds. One that is flat stays so. */
static bool cut_to_one_value(op_ctx *ctx, const stacking *s, const tensor *one, case_tensor *part)
{
    const int axes = s->has_steps + s->has_turns;
    const size_t count = s->grid.rows * s->turns;
    shape *own = &part->tensor.shape;
    if (axes == 0)
        return true;
    const bool is_flat = own->rank < axes || (own->rank == 1 && one->shape.rank != 0);
    const bool fits =
        is_flat ? count > 0 && shape_count(own) % count == 0 : shape_product(own, 0, axes) == count;
    if (!fits || tensor_is_container(&part->tensor))
        return fail_shape(ctx, &part->tensor, "%s has shape %s; give it a leading axis of %zu %s%s",
                          quoted(one->name).text, shape_phrase(own).text,
                          s->has_steps ? s->grid.rows : s->turns, s->has_steps ? "steps" : "turns",
                          axes == 2 ? ", and then one of turns" : "");
    part->has_shape = !is_flat;
    if (is_flat) {
        const size_t each = shape_count(own) / count;
        *own = (shape){1, {(int64_t)each}};
    } else {
        own->rank -= axes;
        memmove(own->dims, own->dims + axes, (size_t)own->rank * sizeof *own->dims);
    }
    return true;
}

static bool mention_values(op_ctx *ctx, const stacking *s, const case_tensor *first,
                           model_call *call)
{
    const size_t size = tensor_bytes(&first->tensor);
    for (size_t row = 0; row < s->grid.rows; row++) {
        for (size_t turn = 0; turn < s->grid.columns && turn < s->turns; turn++) {
            const size_t t = s->grid.tensors[row * s->grid.columns + turn];
            if (t == NOWHERE || call->mentioned[t])
                continue;
            if (!(call->mentioned[t] = ctx_copy(ctx, first, sizeof *first)))
                return false;
            call->mentioned[t]->tensor.data =
                (char *)first->tensor.data + (row * s->turns + turn) * size;
        }
    }
    return true;
}

/* When a loop has ended, its runtime has overwritten the subgraphs' inputs. So they count only if
 * they were saved in a stated turn, or in every one. */
static bool is_subgraph_input(const unrolling *u, const value_grid *all)
{
    const graph *g = &u->run.graph;
    const size_t writer = g->tensors[first_value(all)].producer;
    return writer != NOWHERE && moment_of(g, writer).link == LINK_TO_SUBGRAPH;
}

static bool ignore(const case_tensor *sent, json_t *ignored)
{
    json_array_append_new(ignored, json_string(sent->tensor.name));
    return true;
}

static bool split_tensor(op_ctx *ctx, const unrolling *u, size_t number, model_call *call,
                         json_t *ignored)
{
    case_tensor *sent = u->whole.mentioned[number];
    value_grid all;
    if (!select_values(ctx, u, number, UNSTATED, EVERY_TURN, &all))
        return false;
    const bool may_be_stale =
        first_value(&all) != NOWHERE && u->turn == UNSTATED && is_subgraph_input(u, &all);
    if (first_value(&all) == NOWHERE || (may_be_stale && all.columns == 1))
        return ignore(sent, ignored);
    const tensor *one = &call->graph->tensors[first_value(&all)].tensor;
    /* With one value to stand for, it is read as any dump's tensor is. */
    if (u->whole.steps == 0 && all.columns == 1 && u->turn == UNSTATED) {
        call->mentioned[all.tensors[0]] = sent;
        return true;
    }
    tensor like = *one;
    like.shape.rank = RANK_UNKNOWN;
    stacking s;
    if (!case_tensor_load(ctx, sent, &like) ||
        !find_stacking(ctx, u, number, &sent->tensor, &all, &s))
        return false;
    if (may_be_stale && !s.has_turns)
        return ignore(sent, ignored);
    case_tensor first = *sent;
    first.has_shape &= sent->tensor.shape.rank != 1;
    return cut_to_one_value(ctx, &s, one, &first) && mention_values(ctx, &s, &first, call);
}

bool split_dump(op_ctx *ctx, const unrolling *u, model_call *call, json_t *ignored)
{
    const graph *catalog = graph_catalog(u->whole.graph);
    for (size_t number = 0; number < catalog->tensor_count; number++) {
        const case_tensor *sent = u->whole.mentioned[number];
        if (sent && case_tensor_has_values(sent) && catalog->tensors[number].producer != NOWHERE &&
            !split_tensor(ctx, u, number, call, ignored))
            return false;
    }
    return true;
}
