/* Plans for one run of a model, whose input or output lies otherwise than the node says. They share
 * the prepared plan's tiles and packed weights. */
#include "ops/families/border.h"
#include "ops/families/channels_last.h"
#include "ops/families/contraction/tiling.h"

static contraction_steps channels_first(size_t groups, size_t per_group, size_t positions)
{
    return (contraction_steps){groups * per_group * positions, per_group * positions, 1, positions,
                               positions};
}

static contraction_steps channels_last(size_t groups, size_t per_group, size_t positions)
{
    return (contraction_steps){groups * per_group * positions, per_group, groups * per_group, 1, 1};
}

static bool are_same_steps(contraction_steps a, contraction_steps b)
{
    return a.batch == b.batch && a.group == b.group && a.position == b.position &&
           a.depth == b.depth && a.column == b.column;
}

/* Whether `step` goes through `t` as [batch, channels, positions...], in groups of `per_group`. */
static bool has_channels_first(const tensor *t, contraction_steps step, size_t groups,
                               size_t per_group)
{
    const shape *s = &t->shape;
    return s->rank > 2 && (size_t)s->dims[1] == groups * per_group &&
           are_same_steps(step, channels_first(groups, per_group, shape_product(s, 2, s->rank)));
}

/* NULL unless the plan is a contraction in tiles. */
static const contraction_plan *tiled_plan(const op_plan *plan)
{
    const contraction_plan *p = contraction_plan_of(plan);
    return p && p->tiling && p->c.input.port == 0 && p->integers.tail == 0 ? p : NULL;
}

static contraction_plan *own_copy(op_ctx *ctx, op_plan *plan)
{
    contraction_plan *p = ctx_copy(ctx, plan->state, sizeof *p);
    *plan = (op_plan){p, plan->execute};
    return p;
}

bool contraction_can_turn(const op_node *node, const op_plan *plan)
{
    const contraction_plan *p = tiled_plan(plan);
    return p && !p->c.bias_broadcasts &&
           has_channels_first(&node->in[0], p->c.input.step, p->c.groups, p->c.depth) &&
           has_channels_first(&node->out[0], p->c.output, p->c.groups, p->c.columns);
}

bool contraction_turn(op_ctx *ctx, const op_node *node, op_plan *plan, bool turns_input,
                      bool turns_output)
{
    contraction_plan *p = own_copy(ctx, plan);
    if (!p)
        return false;
    contraction *c = &p->c;
    /* With the channels first, the step between two of them is the number of positions. */
    if (turns_output)
        c->output = channels_last(c->groups, c->columns, c->output.column);
    if (turns_input)
        c->input.step = channels_last(c->groups, c->depth, c->input.step.depth);
    return !turns_input || skip_needless_staging(ctx, node, p);
}

/* The input's axis that is the window's first; 0 if its axes are not just the batch, the channels
 * and the window's. */
static int first_spatial_axis(const tensor *input, const contraction *c)
{
    const shape *s = &input->shape;
    if (s->rank != c->window.rank + 2)
        return 0;
    const int first = has_channels_first(input, c->input.step, c->groups, c->depth) ? 2 : 1;
    const size_t positions = shape_product(s, first, first + c->window.rank);
    if (first == 1 &&
        ((size_t)s->dims[s->rank - 1] != c->groups * c->depth ||
         !are_same_steps(c->input.step, channels_last(c->groups, c->depth, positions))))
        return 0;
    for (int i = 0; i < c->window.rank; i++)
        if (c->window.axes[i].input != s->dims[first + i])
            return 0;
    return first;
}

/* Tiles multiply padding as they do the input: as 0.0, or as the zero point. */
static bool is_tiles_padding(const contraction_plan *p, dtype type, const void *filler)
{
    return p->is_float ? element_bits(type, filler, 0) == 0
                       : !p->c.reads_padding &&
                             element_integer(type, filler, 0) == p->integers.input_zero_point;
}

bool contraction_can_absorb(const op_node *node, const op_plan *plan, const border *b)
{
    const contraction_plan *p = tiled_plan(plan);
    const tensor *input = &node->in[0];
    if (!p || !p->weights || !p->weights->suit_tiles || p->c.is_transposed ||
        p->tiling->reads_in_place || !is_tiles_padding(p, input->dtype, b->filler))
        return false;
    const int first = first_spatial_axis(input, &p->c);
    for (int axis = 0; first > 0 && axis < input->shape.rank; axis++) {
        bool is_spatial = axis >= first && axis < first + p->c.window.rank;
        if (!is_spatial && b->inner->dims[axis] != input->shape.dims[axis])
            return false;
    }
    return first > 0;
}

bool contraction_absorb(op_ctx *ctx, const op_node *node, op_plan *plan, const border *b)
{
    contraction_plan *p = own_copy(ctx, plan);
    tiling *t = p ? ctx_copy(ctx, p->tiling, sizeof *t) : NULL;
    if (!t)
        return false;
    contraction *c = &p->c;
    const int first = first_spatial_axis(&node->in[0], c);
    for (int i = 0; i < c->window.rank; i++) {
        c->window.axes[i].input = b->inner->dims[first + i];
        c->window.axes[i].before += b->before[first + i];
    }
    c->input.step = (first == 1 ? channels_last : channels_first)(
        c->groups, c->depth, shape_product(b->inner, first, first + c->window.rank));
    t->is_padded = true;
    p->tiling = t;
    return true;
}
