#include "api/models/unrolled_call.h"

#include <string.h>

#include "api/codecs/json_fields.h"
#include "ops/graph/steps.h"

static bool read_step_and_turn(op_ctx *ctx, const api_case *c, size_t steps, unrolling *u)
{
    const char *word = json_string_value(json_field(c->root, "turn"));
    int64_t step = -1, turn = -1;
    if (steps == 0 && json_field(c->root, "step"))
        return fail(ctx, ERR_MALFORMED, "/step", "step chooses one of several; give steps too");
    if (word && strcmp(word, "all") != 0)
        return fail(ctx, ERR_MALFORMED, "/turn", "turn is %s; give a number from 0, or all",
                    quoted(word).text);
    if (!json_read_integer(ctx, c->root, "", "step", 0, (int64_t)steps - 1, &step) ||
        (!word && !json_read_integer(ctx, c->root, "", "turn", 0, INT32_MAX, &turn)))
        return false;
    u->step = step < 0 ? UNSTATED : (size_t)step;
    u->turn = word ? EVERY_TURN : turn < 0 ? UNSTATED : (size_t)turn;
    return true;
}

static const graph *graph_with_tensor(const graph_module *module, size_t number)
{
    const graph *found = module->graphs[0];
    for (size_t i = 1; i < module->graph_count; i++)
        if (module->graphs[i] && module->graphs[i]->first_tensor <= number)
            found = module->graphs[i];
    return found;
}

bool select_values(op_ctx *ctx, const unrolling *u, size_t number, size_t step, size_t turn,
                   value_grid *grid)
{
    const graph *g = graph_with_tensor(u->whole.graph->module, number);
    const turn_list *list = &u->run.by_graph[g->index];
    turn = g->index == 0 ? UNSTATED : turn;
    *grid = (value_grid){.rows = step == UNSTATED ? u->run.by_graph[0].count : 1,
                         .columns = turn == EVERY_TURN ? 0 : 1};
    for (size_t i = 0; turn == EVERY_TURN && i < list->count; i++) {
        const graph_turn *at = &list->turns[i];
        if ((step == UNSTATED || at->step == step) && at->turn >= grid->columns)
            grid->columns = at->turn + 1;
    }
    if (!(grid->tensors = ctx_alloc(ctx, grid->rows, grid->columns * sizeof(size_t))))
        return false;
    for (size_t i = 0; i < grid->rows * grid->columns; i++)
        grid->tensors[i] = NOWHERE;
    for (size_t i = 0; i < list->count; i++) {
        const graph_turn *at = &list->turns[i];
        const bool is_chosen = (step == UNSTATED || at->step == step) &&
                               (turn == UNSTATED || turn == EVERY_TURN || at->turn == turn);
        const size_t row = step == UNSTATED ? at->step : 0;
        const size_t column = turn == EVERY_TURN ? at->turn : 0;
        if (is_chosen)
            grid->tensors[row * grid->columns + column] = at->tensors[number - g->first_tensor];
    }
    return ctx_check_time(ctx);
}

static bool list_values(op_ctx *ctx, const unrolling *u, model_call *call)
{
    bool *is_listed = tensor_mask(ctx, call->graph, NULL, 0);
    for (size_t i = 0; is_listed && i < u->whole.listed_count; i++) {
        value_grid grid;
        if (!select_values(ctx, u, u->whole.listed[i], u->step, u->turn, &grid))
            return false;
        for (const size_t *t = grid.tensors; t < grid.tensors + grid.rows * grid.columns; t++) {
            if (*t != NOWHERE && !is_listed[*t]) {
                is_listed[*t] = true;
                call->listed[call->listed_count++] = *t;
            }
        }
    }
    return is_listed != NULL;
}

const unrolling *unroll_call(api_ctx *api, const api_case *c, model_call *call)
{
    op_ctx *ctx = &api->op;
    unrolling *u = ctx_zeroed(ctx, 1, sizeof *u);
    if (!u || !read_step_and_turn(ctx, c, call->steps, u) ||
        !graph_unroll(ctx, call->graph, call->inputs, call->arithmetics, call->steps, &u->run))
        return NULL;
    const graph *g = &u->run.graph;
    u->whole = *call;
    *call = (model_call){.model = call->model,
                         .graph = g,
                         .inputs = u->run.inputs,
                         .arithmetics = u->run.arithmetics,
                         .mentioned = ctx_zeroed(ctx, g->tensor_count, sizeof(case_tensor *)),
                         .listed = ctx_alloc(ctx, g->tensor_count, sizeof(size_t))};
    return call->mentioned && call->listed && list_values(ctx, u, call) ? u : NULL;
}

bool gather_values(op_ctx *ctx, const unrolling *u, const model_call *call, size_t number,
                   tensor *gathered)
{
    *gathered = graph_catalog(u->whole.graph)->tensors[number].tensor;
    gathered->data = NULL;
    value_grid grid;
    if (!select_values(ctx, u, number, u->step, u->turn, &grid))
        return false;
    const size_t count = grid.rows * grid.columns;
    for (size_t i = 0; i < count; i++)
        if (grid.tensors[i] == NOWHERE)
            return true;
    for (size_t i = 0; i < count; i++) {
        const tensor *value = &call->result.values[grid.tensors[i]];
        if (i == 0) {
            take_value(gathered, value);
            if (!(gathered->data = ctx_alloc(ctx, count, tensor_bytes(value))))
                return false;
        }
        if (value->dtype != gathered->dtype || !shape_equal(&value->shape, &gathered->shape))
            return fail(ctx, ERR_SHAPE, "/outputs",
                        "%s has shape %s at first and %s later, so its values make no one tensor; "
                        "choose one step and one turn",
                        quoted(gathered->name).text, shape_phrase(&gathered->shape).text,
                        shape_phrase(&value->shape).text);
        memcpy((char *)gathered->data + i * tensor_bytes(value), value->data, tensor_bytes(value));
    }
    const bool has_turns = u->turn == EVERY_TURN && is_in_subgraph(u, number);
    const bool has_steps = u->whole.steps > 0 && u->step == UNSTATED;
    return (!has_turns || add_step_axis(ctx, gathered, grid.columns)) &&
           (!has_steps || add_step_axis(ctx, gathered, grid.rows));
}
