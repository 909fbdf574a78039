#include "ops/verify/reuse.h"

#include <stdlib.h>
#include <string.h>

#include "ops/verify/similarity.h"

enum {
    TELLING_BYTES = 8,   /* fewer agree by chance too easily */
    TELLING_STRETCH = 8, /* wrong elements in a row */
    NEIGHBOURS = 16,     /* on each side of a tensor's place in the sorted contents */
};

/* A correlation with the right values above which wrong ones are a distortion of them. */
static const double RELATED = 0.7;

/* What the next tensors of the dump say of one that is wrong, from the weakest to the strongest. */
typedef enum {
    TRAIL_NONE,     /* none was sent, or they come out the same either way */
    TRAIL_MENDED,   /* one does not follow from it, and is right or overwritten itself */
    TRAIL_FOLLOWED, /* one follows from it, and not from the right values */
} trail;

/* A run in which nodes go on only from those of the dump's tensors that are right. */
typedef struct {
    run_observer observer;
    const model_dump *dump;
    judged_tensor **judged; /* by tensor; NULL for one that was not given */
    bool *is_off;           /* by tensor, in this run */
    graph_result result;
} mending;

static bool mend_outputs(run_observer *self, op_ctx *ctx, size_t index, graph_result *result)
{
    mending *m = (mending *)self;
    const graph_node *node = &m->dump->plan->graph->nodes[index];
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++) {
        if (*t == NOWHERE || !m->judged[*t])
            continue;
        const tensor *ours = &result->values[*t];
        tensor given;
        if (!dump_restored(ctx, m->dump, *t, ours, &given))
            return false;
        m->is_off[*t] =
            !tensors_pair_up(ours, &given) ||
            (dtype_in(ours->dtype, ON_ALL) &&
             next_mismatch(&m->judged[*t]->own.tolerance, ours, &given, 0) < tensor_count(ours));
        if (!m->is_off[*t])
            result->read[*t].data = given.data;
    }
    return true;
}

/* How many bytes the shorter has, if the other starts with them and they vary; else 0. */
static size_t shared_bytes(const tensor *a, const tensor *b)
{
    size_t size = tensor_bytes(a) < tensor_bytes(b) ? tensor_bytes(a) : tensor_bytes(b);
    size_t step = dtype_size(a->dtype);
    bool is_shared = a->data && b->data && size >= TELLING_BYTES && size > step &&
                     memcmp(a->data, b->data, size) == 0;
    return is_shared && memcmp(a->data, (const char *)a->data + step, size - step) != 0 ? size : 0;
}

/* Values that a tensor has in the dump, or should have. */
typedef struct {
    const tensor *values;
    size_t tensor, node;
} content;

/* By their bytes, so that a tensor lies next to those that start with it; then the latest first. */
static int by_bytes(const void *left, const void *right)
{
    const content *a = left, *b = right;
    size_t sizes[] = {tensor_bytes(a->values), tensor_bytes(b->values)};
    int order = memcmp(a->values->data, b->values->data, sizes[sizes[1] < sizes[0]]);
    if (order == 0)
        order = (sizes[0] > sizes[1]) - (sizes[0] < sizes[1]);
    return order != 0 ? order : (a->node < b->node) - (a->node > b->node);
}

typedef struct {
    content *sorted;
    size_t count;
    size_t *place; /* by tensor: where its given values lie among them */
} contents;

static bool sort_contents(op_ctx *ctx, const mending *m, contents *all)
{
    const graph *g = m->dump->plan->graph;
    *all = (contents){ctx_alloc(ctx, 2 * g->tensor_count, sizeof(content)),
                      .place = ctx_zeroed(ctx, g->tensor_count, sizeof(size_t))};
    if (!all->sorted || !all->place)
        return false;
    for (size_t t = 0; t < g->tensor_count; t++) {
        size_t node = g->tensors[t].producer;
        const tensor *both[] = {&m->result.values[t], &m->dump->given[t]};
        for (size_t i = 0; dump_is_computed(m->dump, t) && i < 2; i++)
            if (both[i]->data && dtype_in(both[i]->dtype, ON_ALL))
                all->sorted[all->count++] = (content){both[i], t, node};
    }
    qsort(all->sorted, all->count, sizeof(content), by_bytes);
    for (size_t i = 0; i < all->count; i++)
        if (all->sorted[i].values == &m->dump->given[all->sorted[i].tensor])
            all->place[all->sorted[i].tensor] = i;
    return ctx_check_time(ctx);
}

/* A runtime that reuses a buffer leaves a later tensor at its start. */
static size_t find_occupant(const mending *m, const contents *all, const judged_tensor *j)
{
    const tensor *rightful = m->result.values;
    size_t place = all->place[j->tensor], occupant = NOWHERE, longest = 0;
    size_t first = place > NEIGHBOURS ? place - NEIGHBOURS : 0;
    for (size_t i = first; i < all->count && i <= place + NEIGHBOURS; i++) {
        const content *other = &all->sorted[i];
        const graph *g = m->dump->plan->graph;
        if (moment_of(g, other->node).step != moment_of(g, j->node).step)
            continue;
        /* A Reshape has its input's bytes by right, and so may a node that cannot run. */
        if (other->node <= j->node || m->result.stepped_over[other->node] ||
            shared_bytes(&rightful[j->tensor], &rightful[other->tensor]))
            continue;
        size_t shared = shared_bytes(&m->dump->given[j->tensor], other->values);
        occupant = shared > longest ? other->tensor : occupant;
        longest = shared > longest ? shared : longest;
    }
    return occupant;
}

/* Whether a stretch of it holds values that vary, and have nothing to do with the right ones. */
static bool looks_foreign(const tensor *ours, const tensor *given, const op_tolerance *tolerance)
{
    size_t stretch = 0, longest = 0;
    double pairs = 0, our_sum = 0, their_sum = 0;
    similarity sums = {0};
    for (size_t i = 0, count = tensor_count(ours); i < count; i++) {
        bool is_off = !element_matches(tolerance, ours->dtype, ours->data, given->data, i);
        double our = tensor_real(ours, i), their = tensor_real(given, i);
        stretch = is_off ? stretch + 1 : 0;
        longest = stretch > longest ? stretch : longest;
        if (!is_off || !isfinite(our) || !isfinite(their))
            continue;
        similarity_add(&sums, our, their);
        pairs++;
        our_sum += our;
        their_sum += their;
    }
    /* These three are `pairs` times the covariance and the variances of the wrong elements. */
    double together = sums.product - our_sum * their_sum / pairs;
    double our_spread = sums.reference - our_sum * our_sum / pairs;
    double their_spread = sums.given - their_sum * their_sum / pairs;
    bool varies = their_spread > sums.given * 0x1p-40;
    bool is_related = fabs(together) > RELATED * sqrt(our_spread * their_spread);
    return longest >= TELLING_STRETCH && varies && !is_related;
}

static bool passes_input_through(const mending *m, const judged_tensor *j)
{
    const graph_node *node = &m->dump->plan->graph->nodes[j->node];
    const tensor *given = &m->dump->given[j->tensor];
    for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++)
        if (*t != NOWHERE && tensor_bytes(&m->result.read[*t]) == tensor_bytes(given) &&
            shared_bytes(&m->result.read[*t], given) > 0)
            return true;
    return false;
}

static bool is_overwritten(const mending *m, const contents *all, judged_tensor *j, trail after)
{
    const tensor *ours = &m->result.values[j->tensor], *given = &m->dump->given[j->tensor];
    if (!m->is_off[j->tensor] || after == TRAIL_FOLLOWED || !tensors_pair_up(ours, given) ||
        !dtype_in(ours->dtype, ON_ALL) || passes_input_through(m, j))
        return false;
    j->holds = find_occupant(m, all, j);
    return j->holds != NOWHERE ||
           (after == TRAIL_MENDED && looks_foreign(ours, given, &j->own.tolerance));
}

/* What a node's output says of the node's inputs. `after` is what later tensors say of it. */
static trail trail_through(const mending *m, size_t output, trail after)
{
    const judged_tensor *j = m->judged[output];
    if (!j)
        return after;
    bool is_right = !m->is_off[output] || m->dump->is_withheld[output];
    if (!comparison_matches(&j->own))
        return is_right ? TRAIL_MENDED : TRAIL_NONE;
    /* One that follows from its input, and is overwritten too, shares that input's memory. */
    if (m->dump->is_withheld[output])
        return after;
    return is_right ? TRAIL_NONE : TRAIL_FOLLOWED;
}

bool find_reused_buffers(op_ctx *ctx, model_dump *dump, localization *found, bool *is_any_reused)
{
    const graph *g = dump->plan->graph;
    arena_mark before = ctx->arena->top;
    mending m = {{mend_outputs},
                 dump,
                 ctx_zeroed(ctx, g->tensor_count, sizeof(judged_tensor *)),
                 ctx_zeroed(ctx, g->tensor_count, sizeof(bool))};
    trail *trails = ctx_zeroed(ctx, g->tensor_count, sizeof *trails);
    contents all;
    if (!m.judged || !m.is_off || !trails)
        return false;
    for (judged_tensor *j = found->tensors; j < found->tensors + found->count; j++)
        m.judged[j->tensor] = j;
    if (!dump_run(ctx, dump, dump->wanted, &m.observer, &m.result) || !sort_contents(ctx, &m, &all))
        return false;
    for (size_t index = g->node_count; index-- > 0 && ctx_check_time(ctx);) {
        const graph_node *node = &g->nodes[index];
        trail strongest = TRAIL_NONE;
        for (size_t i = 0; m.result.ran[index] && i < node->output_count; i++) {
            size_t t = node->outputs[i];
            if (t == NOWHERE)
                continue;
            dump->is_withheld[t] = m.judged[t] && is_overwritten(&m, &all, m.judged[t], trails[t]);
            *is_any_reused |= dump->is_withheld[t];
            trail own = trail_through(&m, t, trails[t]);
            strongest = own > strongest ? own : strongest;
        }
        for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++)
            if (*t != NOWHERE && strongest > trails[*t])
                trails[*t] = strongest;
    }
    arena_rewind(ctx->arena, before);
    return ctx_check_time(ctx);
}
