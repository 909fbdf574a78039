#include "server/devices/bisection.h"

#include <string.h>

/* After so many cuts that the device does not run, the search goes on with what it knows. */
enum { MOST_UNTOLD_CUTS = 4 };

/* Parts grow a node at a time up to this size, which most fusions have, and then double. */
enum { USUAL_FUSION = 4 };

/* Trying a part without each of its nodes takes a run for each. */
enum { LARGEST_THINNED_PART = 12 };

typedef struct {
    test_bench *bench;
    op_ctx *ctx;
    const graph *graph;
    const bool *is_constant; /* by node */
} search;

static bool try_nodes(search *s, const bool *chosen, part_trial *trial)
{
    size_t first = NOWHERE, last = 0, count = 0;
    for (size_t index = 0; index < s->graph->node_count; index++) {
        if (!chosen[index] || s->is_constant[index])
            continue;
        first = smaller(first, index);
        last = index;
        count++;
    }
    phrase purpose = {0};
    if (count == 1)
        phrase_add(&purpose, "node %zu alone", last);
    else
        phrase_add(&purpose, "%zu nodes from %zu to %zu", count, first, last);
    return part_of_nodes(s->ctx, s->graph, chosen, &trial->part) &&
           try_part(s->bench, purpose.text, trial);
}

static bool try_list(search *s, const size_t *nodes, size_t count, part_trial *trial)
{
    bool *chosen = ctx_zeroed(s->ctx, s->graph->node_count, sizeof(bool));
    for (size_t i = 0; chosen && i < count; i++)
        chosen[nodes[i]] = true;
    return chosen && try_nodes(s, chosen, trial);
}

/* The first `right` nodes of a list pass, and the first `wrong` fail, as `failing` shows. */
typedef struct {
    const size_t *nodes;
    size_t right, wrong;
    part_trial failing;
} bracket;

/* Moves one end of the bracket to `count`, unless the run tells nothing. */
static bool narrow(search *s, size_t count, bracket *b, bool *is_told)
{
    part_trial trial;
    if (!try_list(s, b->nodes, count, &trial))
        return false;
    *is_told = trial.result != TRIAL_UNTOLD;
    if (trial.result == TRIAL_RIGHT)
        b->right = count;
    if (trial.result == TRIAL_WRONG) {
        b->wrong = count;
        b->failing = trial;
    }
    return true;
}

/* Halves the bracket until it is closed. Where the device does not run a cut, the next is tried. */
static bool close_bracket(search *s, bracket *b)
{
    for (size_t untold = 0, aside = 0; untold < MOST_UNTOLD_CUTS;) {
        const size_t middle = b->right + (b->wrong - b->right) / 2;
        const size_t count = aside % 2 ? middle + (aside + 1) / 2 : middle - aside / 2;
        bool is_told;
        if (count <= b->right || count >= b->wrong)
            return true;
        if (!narrow(s, count, b, &is_told))
            return false;
        untold += !is_told;
        aside = is_told ? 0 : aside + 1;
    }
    return true;
}

/* The shortest start of the model that still fails. `whole` does. */
static bool find_failing_start(search *s, const part_trial *whole, bracket *b)
{
    size_t *nodes = ctx_alloc(s->ctx, s->graph->node_count, sizeof *nodes), count = 0;
    for (size_t index = 0; nodes && index < s->graph->node_count; index++)
        if (!s->is_constant[index])
            nodes[count++] = index;
    *b = (bracket){nodes, 0, count, *whole};
    return nodes && close_bracket(s, b);
}

/* The nodes of a failing part in the order in which they join a smaller one: the wrong tensor's
 * writer and the part's last node, then all that those need, and then the rest, each from the end.
 * NULL on failure. */
static size_t *joining_order(const search *s, const part_trial *failing, size_t last, size_t *count)
{
    const graph *g = s->graph;
    size_t *order = ctx_alloc(s->ctx, g->node_count, sizeof *order);
    bool *is_needed = ctx_zeroed(s->ctx, g->node_count, sizeof(bool));
    if (!order || !is_needed)
        return NULL;
    *count = 0;
    order[(*count)++] = failing->writer;
    if (last != failing->writer)
        order[(*count)++] = last;
    is_needed[failing->writer] = is_needed[last] = true;
    for (size_t index = g->node_count; index-- > 0;) {
        const graph_node *node = &g->nodes[index];
        if (!is_needed[index] || s->is_constant[index])
            continue;
        if (index != failing->writer && index != last)
            order[(*count)++] = index;
        for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++)
            if (*t != NOWHERE && g->tensors[*t].producer != NOWHERE)
                is_needed[g->tensors[*t].producer] = true;
    }
    for (size_t index = g->node_count; index-- > 0;)
        if (failing->part.nodes[index] && !is_needed[index] && !s->is_constant[index])
            order[(*count)++] = index;
    return order;
}

/* Whether each node is read by the one before it in the list, and by no other there. */
static bool is_chain(const graph *g, const size_t *nodes, size_t count)
{
    for (size_t reader = 0; reader < count; reader++) {
        const graph_node *node = &g->nodes[nodes[reader]];
        for (size_t writer = 1; writer < count; writer++) {
            bool reads = false;
            for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++)
                reads |= *t != NOWHERE && g->tensors[*t].producer == nodes[writer];
            if (reads != (writer == reader + 1))
                return false;
        }
    }
    return true;
}

/* The nodes that joined first and last are needed, and so is each link of a chain. Where there are
 * branches, the part is tried without each of the others. `nodes` is the bracket's list. */
static bool drop_bystanders(search *s, size_t *nodes, bracket *b)
{
    if (b->wrong > LARGEST_THINNED_PART || is_chain(s->graph, nodes, b->wrong))
        return true;
    size_t rest[LARGEST_THINNED_PART];
    for (size_t place = 1; place + 1 < b->wrong;) {
        for (size_t i = 0; i + 1 < b->wrong; i++)
            rest[i] = nodes[i < place ? i : i + 1];
        part_trial trial;
        if (!try_list(s, rest, b->wrong - 1, &trial))
            return false;
        if (trial.result != TRIAL_WRONG) {
            place++;
            continue;
        }
        b->failing = trial;
        memcpy(nodes, rest, --b->wrong * sizeof *nodes);
    }
    return true;
}

/* Grows a part from the end of a failing start, until it fails too. */
static bool shrink_from_the_front(search *s, const bracket *start, bisection *found)
{
    size_t total;
    size_t *order = joining_order(s, &start->failing, start->nodes[start->wrong - 1], &total);
    if (!order)
        return false;
    /* Where every tensor was right, no node can be wrong alone. */
    bracket b = {order, found->vanishes ? 1 : 0, total, start->failing};
    size_t untold = 0;
    for (size_t count = b.right + 1; count < b.wrong && untold < MOST_UNTOLD_CUTS;) {
        bool is_told;
        if (!narrow(s, count, &b, &is_told))
            return false;
        untold += !is_told;
        count = count < USUAL_FUSION ? count + 1 : 2 * count;
    }
    if (untold == 0 && !(close_bracket(s, &b) && drop_bystanders(s, order, &b)))
        return false;
    found->evidence = found->smallest = b.failing;
    found->kind = b.wrong == 1 ? FOUND_NODE : b.right == 0 ? FOUND_UNCONFIRMED : FOUND_PART;
    return true;
}

/* Runs the node that `exposed` blames alone. The finding stays empty if it is then right. */
static bool confirm(search *s, const part_trial *exposed, bisection *found)
{
    part_trial alone;
    if (!try_nodes(s, exposed->blamed, &alone))
        return false;
    if (alone.result == TRIAL_RIGHT) {
        const char *note = ctx_printf(
            s->ctx, "With every tensor as an output, %s was wrong, but alone it is right.",
            node_phrase(s->graph, exposed->writer).text);
        json_array_append_new(s->bench->notes, note ? json_printable(s->ctx, note) : NULL);
        return true;
    }
    found->kind = alone.result == TRIAL_WRONG ? FOUND_NODE : FOUND_UNCONFIRMED;
    found->evidence = *exposed;
    found->smallest = alone;
    return true;
}

/* Leaves out what the device need not compute, and what a runner could not save. */
static bool expose_all(search *s, model_part *part)
{
    if (!whole_model(s->ctx, s->graph, part) || !expose_tensors(s->ctx, s->is_constant, part))
        return false;
    size_t kept = s->graph->output_count;
    for (size_t i = kept; i < part->output_count; i++) {
        const graph_tensor *t = &s->graph->tensors[part->outputs[i]];
        if (!t->lack && !tensor_is_container(&t->tensor))
            part->outputs[kept++] = part->outputs[i];
    }
    part->output_count = kept;
    return true;
}

static bool fail_as(search *s, const part_trial *trial)
{
    s->ctx->error = trial->reason;
    return false;
}

bool bisect_model(test_bench *bench, bisection *found)
{
    op_ctx *ctx = &bench->api->op;
    search s = {bench, ctx, bench->call.graph, constant_nodes(ctx, bench->call.graph)};
    part_trial whole, exposed;
    if (!s.is_constant || !whole_model(ctx, s.graph, &whole.part) ||
        !try_part(bench, "the model as it is", &whole))
        return false;
    if (!whole.has_run)
        return fail_as(&s, &whole);

    exposed = whole;
    if (!expose_all(&s, &exposed.part))
        return false;
    const bool has_inner_tensors = exposed.part.output_count > whole.part.output_count;
    if (has_inner_tensors && !try_part(bench, "the model with every tensor as an output", &exposed))
        return false;
    if (whole.result == TRIAL_UNTOLD && exposed.result == TRIAL_UNTOLD)
        return fail_as(&s, &whole);

    const bool is_wrong = whole.result == TRIAL_WRONG;
    *found = (bisection){
        .evidence = exposed.result == TRIAL_RIGHT || whole.result == TRIAL_UNTOLD ? exposed : whole,
        .outputs_match = whole.result == TRIAL_RIGHT,
        .vanishes = is_wrong && exposed.result == TRIAL_RIGHT,
    };
    if (exposed.result == TRIAL_WRONG && !confirm(&s, &exposed, found))
        return false;
    if (found->kind != FOUND_NOTHING || !is_wrong)
        return true;
    bracket start;
    if (!find_failing_start(&s, &whole, &start))
        return false;
    if (start.wrong > 0)
        return shrink_from_the_front(&s, &start, found);
    found->kind = FOUND_PART; /* of nodes that are all constant */
    found->evidence = found->smallest = whole;
    return true;
}
