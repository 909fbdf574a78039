/* One request's run of a module as a single graph, with no subgraphs, variables or steps left.
 *
 * Each node of the file appears once for each time that it runs. So whatever works on a plain graph
 * reaches a node in a loop's third turn, or in a stream's hundredth step. The branches and the
 * numbers of turns are those that the model takes on these inputs. */
#pragma once

#include "ops/graph/graph.h"

/* One run of one of the module's graphs. */
typedef struct {
    size_t step, turn; /* both count from 0 */
    size_t *tensors;   /* by that graph's tensor: the unrolled graph's, or NOWHERE */
} graph_turn;

typedef struct {
    graph_turn *turns; /* in the order of time */
    size_t count, room;
} turn_list;

typedef struct {
    graph graph;
    tensor *inputs;             /* one for each of its inputs, which are those of every step */
    op_arithmetic *arithmetics; /* by its node */
    turn_list *by_graph;        /* by graph of the source */
} unrolled_run;

/* `g` is a main graph. If `steps` is above 0, each input has the shape of one step, and the data of
 * all. A node that cannot run is refused only if a branch, a loop or a variable needs its output.
 */
bool graph_unroll(op_ctx *ctx, const graph *g, const tensor *inputs,
                  const op_arithmetic *arithmetics, size_t steps, unrolled_run *run);
