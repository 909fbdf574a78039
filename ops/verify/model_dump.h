/* A device's tensors for one run of a model, and runs of the model that go on from them. */
#pragma once

#include "ops/graph/execute.h"
#include "ops/verify/run.h"

typedef struct {
    const graph_plan *plan;
    const tensor *inputs;
    /* The rest go by tensor. */
    tensor *given;     /* with data for those to judge, each of which a node writes */
    dtype *rounded_to; /* the narrower float datatype in which it was saved, or DT_NONE */
    bool *wanted;      /* those that are given, and any others that a run must reach */
    bool *is_withheld; /* its memory was overwritten, so no node may go on from it */
    bool *is_implied;  /* it was not sent, but made from codes to stand in for a lacking node */
    bool withholds_indexes; /* nor from any INT32 or INT64 tensor, since a node refused one */
    graph_result own_run;   /* the model's, from its inputs, if that is settled; else all NULL */
} model_dump;

/* Whether later nodes go on from the device's values for this tensor. */
static inline bool dump_is_trusted(const model_dump *dump, size_t index)
{
    const tensor *given = &dump->given[index];
    return given->data && !dump->is_withheld[index] &&
           !(dump->withholds_indexes && dtype_in(given->dtype, ON_I32 | ON_I64));
}

/* Whether a node writes it from the model's inputs, so that a device computes it anew. */
static inline bool dump_is_computed(const model_dump *dump, size_t index)
{
    size_t node = dump->plan->graph->tensors[index].producer;
    return node != NOWHERE && dump->plan->steps[node].kind != STEP_FOLDED;
}

/* Whether they have one datatype and one shape. */
bool tensors_pair_up(const tensor *a, const tensor *b);

/* The given tensor. If it was saved in a narrower datatype, an element that is just the rounding
 * of one of `ours` gets the lost digits back. */
bool dump_restored(op_ctx *ctx, const model_dump *dump, size_t index, const tensor *ours,
                   tensor *restored);

/* For an observer: makes later nodes read the given tensor, if it is trusted and pairs up. */
bool dump_adopt(op_ctx *ctx, const model_dump *dump, size_t index, graph_result *result);

/* Runs as far as `wanted`, keeping all, and steps over nodes that cannot run. With no `observer`,
 * that is the model's own run from its inputs. */
bool dump_run(op_ctx *ctx, const model_dump *dump, const bool *wanted, run_observer *observer,
              graph_result *result);

/* Runs each node on the device's own earlier tensors. */
bool dump_run_on_own_inputs(op_ctx *ctx, const model_dump *dump, graph_result *result);

/* Runs one node alone, on the tensors that it read in `result`. */
bool rerun_node(op_ctx *ctx, const graph_plan *plan, const graph_result *result, size_t index,
                op_run *run);
