#include "ops/graph/progress.h"

#include "ops/graph/plan.h"

static _Thread_local work_count *watched;

void count_nodes_in(work_count *count)
{
    watched = count;
}

void count_node(const graph_plan *plan, size_t index)
{
    work_count *count = watched;
    if (!count || plan->graph->index != 0)
        return;
    count->passes += index == 0;
    count->total = plan->graph->node_count;
    count->done = index;
}
