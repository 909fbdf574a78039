/* How far a thread has come through a model, for another thread to show. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

typedef struct {
    atomic_size_t done, total; /* in this pass; 0 of 0 before the first */
    atomic_size_t passes;      /* that have begun. A verb may run a model many times */
} work_count;

/* From now on, this thread's runs count their main graph's nodes there. NULL ends that. */
void count_nodes_in(work_count *count);

struct graph_plan;

/* Before each node of any graph. */
void count_node(const struct graph_plan *plan, size_t index);
