#include "ops/verify/shared_runs.h"

#include <string.h>

#include "ops/graph/scratch.h"
#include "ops/runtime/arithmetics.h"

/* Beyond this share of the request's memory, nothing more is kept and nodes simply run again. */
enum { MEMORY_DIVISOR = 4 };

/* What one node read and wrote in one run. */
typedef struct node_record {
    const arithmetic_def *arithmetic;
    tensor *inputs, *outputs;
    bool fell_back;
    struct node_record *next;
} node_record;

typedef struct {
    run_observer observer;
    shared_runs *runs;
    const arithmetic_def *arithmetic;
    bool *is_lasting; /* by tensor: the data that later nodes read is a record's */
    bool is_supplied; /* the present node */
} sharer;

/* The claim after `*at` that changes anything, or NULL. */
static const op_claim *next_departure(const claim_line *line, size_t *at)
{
    static const dtype_set no_types[TYPE_VARIABLES];
    while (line && *at < line->count) {
        const op_claim *c = line->claims[(*at)++];
        if (c->infer || c->prepare || c->lacks || memcmp(c->types, no_types, sizeof no_types) != 0)
            return c;
    }
    return NULL;
}

static bool have_same_kernel(const arithmetic_def *a, const arithmetic_def *b, const op_entry *op)
{
    if (a->rounding != b->rounding || a->precision != b->precision ||
        a->vector_bytes != b->vector_bytes || a->fuses_multiply_add != b->fuses_multiply_add ||
        a->sums != b->sums || !op_has_arithmetic(op, a) || !op_has_arithmetic(op, b))
        return false;
    const claim_line *first = arithmetic_claim(a, op), *second = arithmetic_claim(b, op);
    for (size_t i = 0, k = 0;;) {
        const op_claim *x = next_departure(first, &i), *y = next_departure(second, &k);
        if (!x || !y)
            return x == y;
        if (x->infer != y->infer || x->takes != y->takes || x->prepare != y->prepare ||
            x->lacks != y->lacks || memcmp(x->types, y->types, sizeof x->types) != 0)
            return false;
    }
}

/* Whether its bytes are all there is to it: a string or a sequence points elsewhere. */
static bool are_plain(const size_t *indexes, size_t count, const tensor *tensors)
{
    for (const size_t *t = indexes; t < indexes + count; t++)
        if (*t != NOWHERE && !(tensors[*t].data && dtype_in(tensors[*t].dtype, ON_ALL | ON_NARROW)))
            return false;
    return true;
}

static bool can_be_shared(const graph_node *node, const graph_result *result)
{
    return node->op && !node->problem && !node->has_effects && !node_uses_session(node) &&
           are_plain(node->inputs, node->input_count, result->read);
}

static bool is_same_value(const tensor *a, const tensor *b)
{
    return a->dtype == b->dtype && shape_equal(&a->shape, &b->shape) &&
           (a->data == b->data || memcmp(a->data, b->data, tensor_bytes(a)) == 0);
}

static bool has_read(const node_record *record, const graph_node *node, const graph_result *result)
{
    for (size_t i = 0; i < node->input_count; i++)
        if (node->inputs[i] != NOWHERE &&
            !is_same_value(&record->inputs[i], &result->read[node->inputs[i]]))
            return false;
    return true;
}

static bool supply_from_record(run_observer *self, size_t index, graph_result *result)
{
    sharer *s = (sharer *)self;
    const graph_node *node = &s->runs->graph->nodes[index];
    const node_record *record = can_be_shared(node, result) ? s->runs->records[index] : NULL;
    while (record && !(have_same_kernel(record->arithmetic, s->arithmetic, node->op) &&
                       has_read(record, node, result)))
        record = record->next;
    for (size_t i = 0; record && i < node->output_count; i++) {
        if (node->outputs[i] != NOWHERE) {
            take_value(&result->values[node->outputs[i]], &record->outputs[i]);
            s->is_lasting[node->outputs[i]] = true;
        }
    }
    if (record)
        result->fell_back[index] = record->fell_back;
    return s->is_supplied = record != NULL;
}

bool supply_from_run(const graph *g, const graph_result *earlier, size_t index,
                     graph_result *result)
{
    const graph_node *node = &g->nodes[index];
    if (!earlier->ran[index] || !can_be_shared(node, result) ||
        !are_plain(node->inputs, node->input_count, earlier->read) ||
        !are_plain(node->outputs, node->output_count, earlier->values))
        return false;
    for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++)
        if (*t != NOWHERE && !is_same_value(&earlier->read[*t], &result->read[*t]))
            return false;
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
        if (*t != NOWHERE)
            take_value(&result->values[*t], &earlier->values[*t]);
    result->fell_back[index] = earlier->fell_back[index];
    return true;
}

static tensor *gather(op_ctx *ctx, const size_t *indexes, size_t count, const tensor *tensors)
{
    tensor *gathered = ctx_zeroed(ctx, count, sizeof *gathered);
    for (size_t i = 0; gathered && i < count; i++)
        if (indexes[i] != NOWHERE)
            gathered[i] = tensors[indexes[i]];
    return gathered;
}

static bool add_record(shared_runs *runs, size_t index, const arithmetic_def *arithmetic,
                       const graph_result *result)
{
    op_ctx *ctx = &runs->keeper;
    const graph_node *node = &runs->graph->nodes[index];
    const node_record record = {arithmetic,
                                gather(ctx, node->inputs, node->input_count, result->read),
                                gather(ctx, node->outputs, node->output_count, result->read),
                                result->fell_back[index], runs->records[index]};
    node_record *kept =
        record.inputs && record.outputs ? ctx_copy(ctx, &record, sizeof record) : NULL;
    runs->records[index] = kept ? kept : record.next;
    return kept != NULL;
}

static bool will_be_asked_for(const sharer *s, const graph_node *node)
{
    for (const arithmetic_def *const *other = s->runs->waiting; other && *other; other++)
        if (have_same_kernel(*other, s->arithmetic, node->op))
            return true;
    return false;
}

/* Has later nodes read copies that outlast the run. False if there is no room for them. */
static bool make_lasting(sharer *s, const size_t *indexes, size_t count, graph_result *result)
{
    const arena *memory = s->runs->keeper.arena;
    for (const size_t *t = indexes; t < indexes + count; t++) {
        if (*t == NOWHERE || s->is_lasting[*t] || s->runs->graph->tensors[*t].tensor.data ||
            graph_input_position(s->runs->graph, *t) != NOWHERE)
            continue;
        tensor *value = &result->read[*t];
        void *copy = memory->top.reserved + tensor_bytes(value) < memory->limit / MEMORY_DIVISOR
                         ? ctx_copy(&s->runs->keeper, value->data, tensor_bytes(value))
                         : NULL;
        if (!copy)
            return false;
        value->data = copy;
        s->is_lasting[*t] = true;
    }
    return true;
}

static bool record_node(run_observer *self, op_ctx *ctx, size_t index, graph_result *result)
{
    sharer *s = (sharer *)self;
    const graph_node *node = &s->runs->graph->nodes[index];
    if (!s->is_supplied && can_be_shared(node, result) && will_be_asked_for(s, node) &&
        are_plain(node->outputs, node->output_count, result->read) &&
        make_lasting(s, node->inputs, node->input_count, result) &&
        make_lasting(s, node->outputs, node->output_count, result))
        add_record(s->runs, index, s->arithmetic, result);
    return ctx_check_memory(ctx);
}

bool shared_runs_start(op_ctx *ctx, const graph *g, shared_runs *runs)
{
    *runs = (shared_runs){g, NULL, *ctx, ctx_zeroed(ctx, g->node_count, sizeof(node_record *))};
    runs->keeper.arena = nested_arena(ctx);
    return runs->records && runs->keeper.arena;
}

bool shared_runs_add(shared_runs *runs, const graph_plan *plan, const op_arithmetic *arithmetics,
                     const graph_result *result)
{
    for (size_t index = 0; !plan->rewritten && index < runs->graph->node_count; index++) {
        const graph_node *node = &runs->graph->nodes[index];
        if (result->ran[index] && !arithmetics[index].is_custom && can_be_shared(node, result) &&
            are_plain(node->outputs, node->output_count, result->read) &&
            !add_record(runs, index, arithmetic_base(&arithmetics[index]), result))
            return false;
    }
    return true;
}

bool shared_runs_execute(op_ctx *ctx, shared_runs *runs, const graph_plan *plan,
                         const arithmetic_def *arithmetic, const run_request *request,
                         graph_result *result)
{
    sharer s = {{record_node, supply_from_record},
                runs,
                arithmetic,
                ctx_zeroed(ctx, runs->graph->tensor_count, sizeof(bool))};
    run_request own = *request;
    /* A rewritten graph's nodes are not the file's. */
    own.observer = plan->rewritten ? NULL : &s.observer;
    return s.is_lasting && graph_execute(ctx, plan, &own, result);
}
