#include "ops/verify/localize.h"

#include <string.h>

/* Fewer bytes than this agree by chance too easily. */
enum { TELLING_BYTES = 8 };

/* Rounding errors add up from layer to layer, so floats get more room than one operator's. */
static op_tolerance model_tolerance(dtype type)
{
    double room = dtype_in(type, ON_F16 | ON_BF16) ? 1e-2 : 1e-4;
    return dtype_in(type, ON_FLOATS) ? (op_tolerance)WITHIN(room, room) : (op_tolerance){0};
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

/* A runtime that reuses a buffer leaves a later tensor at its start. */
static size_t find_occupant(const graph_plan *plan, const graph_result *reference,
                            const tensor *given, size_t index)
{
    size_t occupant = NOWHERE, longest = 0;
    for (size_t other = 0; other < plan->graph->tensor_count; other++) {
        const tensor *rightful = &reference->values[other];
        if (other == index || plan->tensors[other].data ||
            shared_bytes(&reference->values[index], rightful) > 0)
            continue;
        size_t ours = shared_bytes(&given[index], rightful);
        /* Of two dumps that are alike, the later tensor's is the one that stayed. */
        size_t producer = plan->graph->tensors[other].producer;
        bool is_later = producer != NOWHERE && producer > plan->graph->tensors[index].producer;
        size_t theirs = is_later ? shared_bytes(&given[index], &given[other]) : 0;
        if (ours > longest || theirs > longest) {
            longest = ours > theirs ? ours : theirs;
            occupant = other;
        }
    }
    return occupant;
}

static bool judge(op_ctx *ctx, const op_tolerance *tolerance, const tensor *ours,
                  const tensor *given, tensor_comparison *result)
{
    op_tolerance chosen = tolerance ? *tolerance : model_tolerance(ours->dtype);
    return compare_tensors(ctx, &chosen, ours, given, NULL, result) && ctx_check_time(ctx);
}

static bool list_given(op_ctx *ctx, const graph *g, const tensor *given, localization *result)
{
    size_t room = 0;
    for (size_t i = 0; i < g->tensor_count; i++)
        room += given[i].data != NULL;
    *result = (localization){ctx_zeroed(ctx, room, sizeof(judged_tensor))};
    for (size_t node = 0; result->tensors && node < g->node_count; node++) {
        for (size_t output = 0; output < g->nodes[node].output_count; output++) {
            size_t index = g->nodes[node].outputs[output];
            if (index != NOWHERE && given[index].data)
                result->tensors[result->count++] =
                    (judged_tensor){node, output, index, .holds = NOWHERE};
        }
    }
    return result->tensors != NULL;
}

bool localize(op_ctx *ctx, const graph_plan *plan, const tensor *inputs,
              const graph_result *reference, const tensor *given, const op_tolerance *tolerance,
              const bool *also, localization *result)
{
    const graph *g = plan->graph;
    tensor *trusted = ctx_zeroed(ctx, g->tensor_count, sizeof *trusted);
    bool *wanted = ctx_zeroed(ctx, g->tensor_count, sizeof *wanted), is_identical = true;
    if (!trusted || !wanted || !list_given(ctx, g, given, result))
        return false;
    if (also)
        memcpy(wanted, also, g->tensor_count * sizeof *wanted);
    judged_tensor *end = result->tensors + result->count;
    for (judged_tensor *j = result->tensors; j < end; j++) {
        if (!judge(ctx, tolerance, &reference->values[j->tensor], &given[j->tensor], &j->overall))
            return false;
        if (!comparison_matches(&j->overall)) {
            j->holds = find_occupant(plan, reference, given, j->tensor);
            result->first_mismatch = result->first_mismatch ? result->first_mismatch : j;
        }
        if (j->holds == NOWHERE)
            trusted[j->tensor] = given[j->tensor];
        wanted[j->tensor] = true;
        is_identical &= comparison_matches(&j->overall) && j->overall.max_ulps == 0;
        j->own = j->overall;
    }
    result->on_own_inputs = *reference;
    if (is_identical || (result->count == 1 && !also))
        return true;
    if (!graph_execute(ctx, plan, &(run_request){inputs, wanted, true, trusted},
                       &result->on_own_inputs))
        return false;
    for (judged_tensor *j = result->tensors; j < end; j++)
        if (!judge(ctx, tolerance, &result->on_own_inputs.values[j->tensor], &given[j->tensor],
                   &j->own))
            return false;
    return true;
}

bool rerun_node(op_ctx *ctx, const graph_plan *plan, const graph_result *result, size_t index,
                op_run *run)
{
    const graph *g = plan->graph;
    op_arithmetic arithmetic =
        result->fell_back[index] ? (op_arithmetic){0} : plan->steps[index].arithmetic;
    op_call call;
    return (graph_call(ctx, g, index, result->read, &arithmetic, &call) &&
            run_call(ctx, g->nodes[index].op, &call, run)) ||
           blame_node(ctx, g, index);
}

size_t *unchecked_nodes(op_ctx *ctx, const graph_plan *plan, const tensor *given,
                        const judged_tensor *judged, size_t *count)
{
    const graph *g = plan->graph;
    bool *is_reached = ctx_zeroed(ctx, g->node_count, sizeof(bool));
    size_t *nodes = ctx_alloc(ctx, g->node_count, sizeof(size_t));
    if (!is_reached || !nodes)
        return NULL;
    is_reached[judged->node] = true;
    for (size_t index = judged->node + 1; index-- > 0;) {
        const graph_node *node = &g->nodes[index];
        for (size_t i = 0; is_reached[index] && i < node->input_count; i++) {
            size_t in = node->inputs[i];
            if (in != NOWHERE && !given[in].data && !plan->tensors[in].data &&
                g->tensors[in].producer != NOWHERE)
                is_reached[g->tensors[in].producer] = true;
        }
    }
    *count = 0;
    for (size_t index = 0; index < judged->node; index++)
        if (is_reached[index])
            nodes[(*count)++] = index;
    return nodes;
}
