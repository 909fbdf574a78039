#include "ops/verify/localize.h"

#include "ops/verify/allowance.h"
#include "ops/verify/reuse.h"

/* Rounding errors add up from layer to layer, so floats get more room than one operator's. */
static op_tolerance model_tolerance(dtype type)
{
    double room = dtype_in(type, ON_F16 | ON_BF16) ? 1e-2 : 1e-4;
    return dtype_in(type, ON_FLOATS | ON_C64) ? (op_tolerance)WITHIN(room, room)
                                              : (op_tolerance){0};
}

/* An absolute tolerance hides every error in a tensor of tiny numbers. */
static void sharpen(op_tolerance *tolerance, const tensor *ours)
{
    const double share_of_largest = 10 * tolerance->rtol;
    double largest = 0;
    for (size_t i = 0, count = tensor_count(ours); tolerance->is_relative && i < count; i++)
        largest = fmax(largest, fabs(tensor_real(ours, i)));
    tolerance->atol = fmin(tolerance->atol, share_of_largest * largest);
}

static bool list_given(op_ctx *ctx, const model_dump *dump, localization *result)
{
    const graph *g = dump->plan->graph;
    size_t room = 0;
    for (size_t i = 0; i < g->tensor_count; i++)
        room += dump->given[i].data != NULL;
    *result = (localization){ctx_zeroed(ctx, room, sizeof(judged_tensor))};
    for (size_t node = 0; result->tensors && node < g->node_count; node++) {
        for (size_t output = 0; output < g->nodes[node].output_count; output++) {
            size_t index = g->nodes[node].outputs[output];
            if (index != NOWHERE && dump->given[index].data && !dump->is_implied[index])
                result->tensors[result->count++] =
                    (judged_tensor){node, output, index, .holds = NOWHERE};
        }
    }
    return result->tensors != NULL;
}

static bool judge(op_ctx *ctx, const model_dump *dump, const judging_rules *rules, bool is_sharp,
                  const tensor *ours, size_t index, tensor_comparison *result)
{
    op_tolerance tolerance = rules->tolerance ? *rules->tolerance : model_tolerance(ours->dtype);
    tensor *given = ctx_alloc(ctx, 1, sizeof *given);
    if (is_sharp)
        sharpen(&tolerance, ours);
    return given && dump_restored(ctx, dump, index, ours, given) &&
           compare_tensors(ctx, &tolerance, ours, given, NULL, result) && ctx_check_time(ctx);
}

static bool judge_on_own_inputs(op_ctx *ctx, const model_dump *dump, const judging_rules *rules,
                                bool is_sharp, localization *found)
{
    const graph_result *own = &found->on_own_inputs;
    for (judged_tensor *j = found->tensors; j < found->tensors + found->count; j++)
        if (!judge(ctx, dump, rules, is_sharp, &own->values[j->tensor], j->tensor, &j->own))
            return false;
    return rules->is_strict || allow_for_rounding(ctx, dump, rules->tolerance != NULL, found);
}

static error_origin origin_of(const model_dump *dump, const graph_result *run,
                              const judged_tensor *j)
{
    const graph_node *node = &dump->plan->graph->nodes[j->node];
    if (run->stepped_over[j->node] || (is_quantizer(node) && dump->is_implied[node->inputs[0]]))
        return ORIGIN_UNCHECKED;
    if (dump->is_withheld[j->tensor])
        return ORIGIN_REUSED_BUFFER;
    if (!comparison_matches(&j->own))
        return ORIGIN_NEW;
    return comparison_matches(&j->overall) ? ORIGIN_NONE : ORIGIN_INHERITED;
}

static const judged_tensor *first_off_overall(const localization *found)
{
    for (const judged_tensor *j = found->tensors; j < found->tensors + found->count; j++)
        if (!comparison_matches(&j->overall))
            return j;
    return NULL;
}

/* By node: it goes on from what an earlier turn of its loop gave, and the dump does not hold that.
 * NULL on failure. */
static bool *find_heirs_of_unsent_turns(op_ctx *ctx, const model_dump *dump)
{
    const graph *g = dump->plan->graph;
    bool *is_heir = ctx_zeroed(ctx, g->node_count, sizeof *is_heir);
    for (size_t index = 0; is_heir && index < g->node_count; index++) {
        const graph_node *node = &g->nodes[index];
        const node_moment moment = moment_of(g, index);
        const bool starts_turn = moment.link == LINK_TO_SUBGRAPH && moment.turn > 0;
        for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++) {
            if (*t == NOWHERE || dump_is_trusted(dump, *t) || !dump_is_computed(dump, *t))
                continue;
            const size_t writer = g->tensors[*t].producer;
            is_heir[index] |= is_heir[writer] || (starts_turn && !moment_of(g, writer).link);
        }
    }
    return is_heir;
}

/* A dump often holds only a loop's last turn. If one node of the body is wrong, every heir of the
 * earlier turns seems so too. So they come last. */
static const judged_tensor *first_of_origin(const localization *found, const bool *is_heir,
                                            error_origin origin)
{
    const judged_tensor *first_heir = NULL;
    for (const judged_tensor *j = found->tensors; j < found->tensors + found->count; j++) {
        if (j->origin == origin && !is_heir[j->node])
            return j;
        first_heir = !first_heir && j->origin == origin ? j : first_heir;
    }
    return first_heir;
}

static bool is_any_wrong(const localization *found)
{
    for (const judged_tensor *j = found->tensors; j < found->tensors + found->count; j++)
        if (!comparison_matches(&j->own))
            return true;
    return false;
}

static bool is_output_off(op_ctx *ctx, const graph *g, const localization *found, bool *is_off)
{
    bool *is_output = ctx_zeroed(ctx, g->tensor_count, sizeof *is_output);
    for (size_t i = 0; is_output && i < g->output_count; i++)
        is_output[g->outputs[i]] = true;
    for (size_t i = 0; is_output && i < found->count; i++)
        *is_off |=
            is_output[found->tensors[i].tensor] && !comparison_matches(&found->tensors[i].overall);
    return is_output != NULL;
}

static bool choose_first(op_ctx *ctx, const model_dump *dump, const judging_rules *rules,
                         localization *found)
{
    const judged_tensor *overall = first_off_overall(found), *first = NULL;
    bool is_bound = rules->is_strict;
    if (rules->tolerance && !is_output_off(ctx, dump->plan->graph, found, &is_bound))
        return false;
    if (overall && !rules->is_strict) {
        const bool *is_heir = find_heirs_of_unsent_turns(ctx, dump);
        if (!is_heir)
            return false;
        first = first_of_origin(found, is_heir, ORIGIN_NEW);
        first = first ? first : first_of_origin(found, is_heir, ORIGIN_REUSED_BUFFER);
    }
    found->first_mismatch = first = !first && is_bound ? overall : first;
    if (!first)
        return true;
    found->is_fused = !rules->is_strict && first->origin == ORIGIN_NEW &&
                      find_qdq_group(dump, first->tensor, &found->group);
    found->culprit = found->is_fused ? found->group.operator_node : first->node;
    return true;
}

/* A wrong size or index in the dump may make the next node refuse to run. */
static bool run_on_own_inputs(op_ctx *ctx, model_dump *dump, graph_result *result)
{
    if (dump_run_on_own_inputs(ctx, dump, result))
        return true;
    dump->withholds_indexes = true;
    return !ctx_is_exhausted(ctx) && dump_run_on_own_inputs(ctx, dump, result);
}

/* Blatant errors come first. Only if there is none, and yet the model's run is left behind, is each
 * tensor held to its own size. */
static bool judge_nodes(op_ctx *ctx, model_dump *dump, const judging_rules *rules,
                        localization *found)
{
    bool is_any_reused = false;
    if (!run_on_own_inputs(ctx, dump, &found->on_own_inputs) ||
        !judge_on_own_inputs(ctx, dump, rules, false, found))
        return false;
    if (!first_off_overall(found))
        return true;
    if (!is_any_wrong(found))
        return rules->tolerance || rules->is_strict ||
               judge_on_own_inputs(ctx, dump, rules, true, found);
    return find_reused_buffers(ctx, dump, found, &is_any_reused) &&
           (!is_any_reused || (run_on_own_inputs(ctx, dump, &found->on_own_inputs) &&
                               judge_on_own_inputs(ctx, dump, rules, false, found)));
}

bool localize(op_ctx *ctx, model_dump *dump, const graph_result *reference,
              const judging_rules *rules, localization *result)
{
    if (!list_given(ctx, dump, result))
        return false;
    judged_tensor *end = result->tensors + result->count;
    bool is_identical = true;
    for (judged_tensor *j = result->tensors; j < end; j++) {
        if (!judge(ctx, dump, rules, false, &reference->values[j->tensor], j->tensor, &j->overall))
            return false;
        is_identical &= comparison_matches(&j->overall) && j->overall.max_ulps == 0;
        j->own = j->overall;
    }
    result->on_own_inputs = *reference;
    if (!is_identical && !judge_nodes(ctx, dump, rules, result))
        return false;
    for (judged_tensor *j = result->tensors; j < end; j++)
        j->origin = origin_of(dump, reference, j);
    return choose_first(ctx, dump, rules, result);
}

size_t *unchecked_nodes(op_ctx *ctx, const model_dump *dump, const localization *found,
                        size_t *count)
{
    const graph *g = dump->plan->graph;
    size_t last = found->first_mismatch->node;
    bool *is_reached = ctx_zeroed(ctx, g->node_count, sizeof(bool));
    size_t *nodes = ctx_alloc(ctx, g->node_count, sizeof(size_t));
    if (!is_reached || !nodes)
        return NULL;
    is_reached[last] = true;
    for (size_t index = last + 1; index-- > 0;) {
        const graph_node *node = &g->nodes[index];
        for (size_t i = 0; is_reached[index] && i < node->input_count; i++) {
            size_t in = node->inputs[i];
            if (in != NOWHERE && !dump_is_trusted(dump, in) && dump_is_computed(dump, in))
                is_reached[g->tensors[in].producer] = true;
        }
    }
    *count = 0;
    for (size_t index = 0; index < last; index++)
        if (is_reached[index] && !(found->is_fused && qdq_group_has(g, &found->group, index)))
            nodes[(*count)++] = index;
    return nodes;
}
