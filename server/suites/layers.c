#include "server/suites/layers.h"

#include <inttypes.h>

#include "api/codecs/tensor_file.h"
#include "ops/graph/write/part.h"
#include "ops/verify/model_dump.h"
#include "server/operands.h"

static bool is_model_word(const char *word)
{
    return has_suffix(word, model_suffixes) && !strchr(word, '=');
}

bool names_a_model(cli_operands words)
{
    return is_model_word(words.words[0]) || (words.count > 1 && is_model_word(words.words[1]));
}

/* Lists the layers, and runs the model as far as they reach. `op` is NULL for all. */
static bool choose_layers(api_ctx *api, const op_entry *op, size_t *count, layer_suite *suite)
{
    op_ctx *ctx = &api->op;
    const graph *g = suite->call.graph;
    const bool *is_constant = constant_nodes(ctx, g), *is_runnable = runnable_nodes(ctx, g);
    bool *wanted = tensor_mask(ctx, g, NULL, 0);
    suite->nodes = ctx_alloc(ctx, g->node_count, sizeof(size_t));
    if (!is_constant || !is_runnable || !wanted || !suite->nodes)
        return false;
    const size_t most = *count;
    *count = 0;
    for (size_t index = 0; index < g->node_count && *count < most; index++) {
        const graph_node *node = &g->nodes[index];
        if (!is_runnable[index] || is_constant[index] || node_uses_session(node) ||
            (op && node->op != op))
            continue;
        suite->nodes[(*count)++] = index;
        wanted[node->outputs[0]] = true;
    }
    if (*count == 0)
        return fail(ctx, ERR_MODEL, "/model",
                    "the model has no %s that opserve can run; `inspect` lists its nodes",
                    op ? op->name : "layer");
    return model_run(api, &suite->call, wanted, true);
}

bool layer_suite_open(api_ctx *api, cli_operands words, suite_request *request, layer_suite *suite)
{
    op_ctx *ctx = &api->op;
    const op_entry *op = NULL;
    if (!is_model_word(words.words[0])) {
        if (!(op = registry_find(ctx, words.words[0])))
            return false;
        words = (cli_operands){words.words + 1, words.count - 1};
    }
    api_case c;
    if (!read_operands(api, words, json_pack("{sI}", "seed", (json_int_t)request->suite.seed), &c))
        return false;
    if (!json_object_get(c.root, "arithmetic"))
        c.arithmetic = request->suite.constraints.arithmetic;
    request->suite.constraints.arithmetic = c.arithmetic;
    request->origin = ctx_printf(ctx, "a model's layers, seed %" PRIu64, request->suite.seed);
    return case_to_model_call(api, &c, VALUES_REQUIRED, &suite->call) &&
           choose_layers(api, op, &request->count, suite);
}

bool layer_suite_next(op_ctx *ctx, const layer_suite *suite, suite_request *request,
                      generated_case *c, const char **id)
{
    const size_t node = suite->nodes[request->suite.next++];
    op_run run;
    if (!rerun_node(ctx, suite->call.plan, &suite->call.result, node, &run))
        return false;
    *c = (generated_case){run.call, run.node};
    request->suite.op = run.op;
    *id = ctx_printf(ctx, "%s-%" PRIu64 "-%zu", run.op->name, request->suite.seed, node);
    /* A file gives an enum as its number, and a case by its name. */
    c->call.attrs = ctx_alloc(ctx, run.call.attr_count, sizeof(attr_value));
    for (size_t i = 0; c->call.attrs && i < run.call.attr_count; i++)
        c->call.attrs[i] =
            attr_load(attr_find(run.node.def->attrs, run.call.attrs[i].name), run.node.attrs);
    return *id && c->call.attrs;
}
