#include "ops/verify/pairing/changes.h"

#include <math.h>
#include <string.h>

#include "ops/graph/step.h"

/* A longer stretch is searched at its start, where the mistake must lie. */
enum { MOST_CHANGED_NODES = 24 };

/* A change must take away all but this share of the error. Another one ties with the best if it
 * leaves at most TIE times as much. */
static const double LEFT_AT_MOST = 0.25, TIE = 1.2;

typedef struct change_search {
    const model_pairing *p;
    const stretch *a, *b;
    double to_beat;                  /* the error of the ends as they are */
    double errors[MOST_PAIR_CAUSES]; /* that each cause leaves */
    explanation *found;
} change_search;

static bool pass_input(changing *c, size_t passed, tensor *values)
{
    const model_side *side = c->own->side;
    const size_t output = c->node->outputs[0];
    const tensor in = side_view(side, values, c->node->inputs[passed]);
    tensor out = side_view(side, values, output);
    if (!take_values(c->ctx, &out, &(element_map){0}, &in))
        return false;
    values[output].data = out.data;
    return true;
}

static bool run_changed(changing *c, const op_call *call, size_t passed, tensor *values)
{
    const stretch *s = c->own;
    bool done = call ? side_execute(c->ctx, s->side, c->index, call, values)
                     : pass_input(c, passed, values);
    for (const size_t *index = s->nodes; done && index < s->nodes + s->count; index++)
        done = *index <= c->index || side_redo(c->ctx, s->side, *index, s->values, values);
    return done;
}

/* Its kind tells whether B's tensor `t` agrees with A's `reference`. */
static tensor_pair judge(const change_search *search, const tensor *a, const tensor *b, size_t t,
                         size_t reference)
{
    const model_pairing *p = search->p;
    const tensor own = side_view(&p->b, b, t), other = side_view(&p->a, a, reference);
    if (!can_be_paired(&p->b, t) || !can_be_paired(&p->a, reference) ||
        tensor_count(&own) != tensor_count(&other))
        return (tensor_pair){PAIR_NONE, .gap.error = INFINITY};
    tensor_pair pair = closest_pair(&own, reference, &other);
    /* The noise was found on the tensor as it was, which may have had another size. */
    const double growth = (double)pair.gap.count / fmax(1, (double)tensor_count(&p->guided[t]));
    if (gap_is_noise(p, t, &pair.gap, sqrt(fmax(1, growth))) &&
        pair.gap.error < LEFT_AT_MOST * pair.gap.spread)
        pair.kind = PAIR_AGREES;
    return pair;
}

static bool only_moves(const model_side *side, size_t index)
{
    return role_of_node(&side->graph->nodes[index]) == NODE_MOVES;
}

static void find_first_pair(const change_search *search, const tensor *a, const tensor *b)
{
    const model_pairing *p = search->p;
    explanation *found = search->found;
    for (size_t i = 0; i < smaller(search->b->count, MOST_CHANGED_NODES); i++) {
        const size_t index = search->b->nodes[i], t = p->b.graph->nodes[index].outputs[0];
        const bool is_suspect = p->pairs[t].kind == PAIR_NONE && !only_moves(&p->b, index);
        tensor_pair best = {PAIR_NONE};
        for (size_t k = 0; is_suspect && k < smaller(search->a->count, MOST_CHANGED_NODES); k++) {
            const tensor_pair pair =
                judge(search, a, b, t, p->a.graph->nodes[search->a->nodes[k]].outputs[0]);
            if (pair.kind == PAIR_AGREES &&
                (best.kind == PAIR_NONE || pair.gap.whole.error < best.gap.whole.error))
                best = pair;
        }
        if (best.kind == PAIR_AGREES) {
            found->tensor = t;
            found->pair = best;
            return;
        }
    }
}

/* NOWHERE unless a change that leaves this error is among the best. Causes that it outdoes go. */
static size_t make_place(change_search *search, const char *name, double error)
{
    explanation *found = search->found;
    if (found->count > 0 && error * TIE < search->errors[0])
        found->count = 0;
    for (size_t i = 0; i < found->count; i++)
        if (strcmp(found->causes[i].name, name) == 0)
            return NOWHERE;
    if (found->count == MOST_PAIR_CAUSES || (found->count > 0 && error > search->errors[0] * TIE))
        return NOWHERE;
    search->errors[found->count] = error;
    return found->count++;
}

static void add_cause(changing *c, const change *what, const tensor_pair *ends,
                      const tensor *values)
{
    change_search *search = c->search;
    explanation *found = search->found;
    const bool is_in_b = c->own == search->b;
    const double rounding = 1e-10 * ends->gap.whole.reference; /* below it, all errors tie */
    const size_t place = make_place(search, what->name, ends->gap.error + rounding);
    if (place == NOWHERE)
        return;
    finding *f = &found->causes[place];
    *f = (finding){what->name};
    phrase_add(&f->detail, "The two agree if %s of %s %s.",
               node_phrase(c->own->side->graph, c->index).text, c->model, what->how.text);
    if (is_in_b && what->attribute)
        f->restated = (restatement){
            .def = c->bound.def, .attributes = (attr_value *)what->attribute, .attribute_count = 1};
    if (place > 0)
        return;
    found->node = is_in_b ? c->index : NOWHERE;
    found->tensor = search->b->end;
    found->pair = *ends;
    find_first_pair(search, is_in_b ? search->a->values : values,
                    is_in_b ? values : search->b->values);
}

bool try_change(changing *c, const change *what, const op_call *call, size_t passed)
{
    op_ctx *ctx = c->ctx;
    change_search *search = c->search;
    arena_mark before = ctx->arena->top;
    tensor *values = side_copy(ctx, c->own->side, c->own->values);
    const bool has_run = values && run_changed(c, call, passed, values);
    if (has_run) {
        const bool is_in_b = c->own == search->b;
        const tensor_pair ends =
            judge(search, is_in_b ? search->a->values : values,
                  is_in_b ? values : search->b->values, search->b->end, search->a->end);
        if (ends.kind == PAIR_AGREES && ends.gap.error < LEFT_AT_MOST * search->to_beat)
            add_cause(c, what, &ends, values);
    }
    arena_rewind(ctx->arena, before);
    return (has_run || ctx_check_memory(ctx)) && ctx_check_time(ctx);
}

static bool change_stretch(op_ctx *ctx, change_search *search, const stretch *own)
{
    const bool is_b = own == search->b;
    for (size_t i = 0; i < smaller(own->count, MOST_CHANGED_NODES); i++) {
        const size_t index = own->nodes[i];
        changing c = {ctx,
                      search,
                      own,
                      is_b ? search->a : search->b,
                      is_b ? "B" : "A",
                      index,
                      &own->side->graph->nodes[index]};
        graph_step step = {.arithmetic = own->side->arithmetics[index]};
        if (moment_of(own->side->graph, index).link)
            continue;
        if (!side_call(ctx, own->side, index, own->values, &c.call) ||
            !step_infer(ctx, c.node, &c.call, &step))
            return false;
        c.bound = step.node;
        if (!change_attributes(&c) || !change_operands(&c))
            return false;
    }
    return true;
}

bool explain_by_changes(op_ctx *ctx, const model_pairing *p, const stretch *a, const stretch *b,
                        explanation *found)
{
    *found = NO_EXPLANATION;
    change_search search = {p, a, b, .found = found};
    search.to_beat = judge(&search, a->values, b->values, b->end, a->end).gap.error;
    return change_stretch(ctx, &search, b) && change_stretch(ctx, &search, a);
}
