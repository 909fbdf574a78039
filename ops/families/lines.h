/* Operators that go through the elements along some axes one after another, where the order of the
 * steps decides the result: ordered reductions, running sums and normalizations. */
#pragma once

#include "ops/core/cancel.h"
#include "ops/families/axes.h"

/* The elements of the first input that differ only on those axes, in row-major order. */
typedef struct {
    pacer *pace; /* line_has uses it; so does a `run` that takes many steps for each element */
    const op_node *node;
    const void *args;
    size_t number; /* which line it is, in row-major order of the other axes */
    size_t length;
    size_t step; /* between neighbours, in `in` and `out` */
    const void *in;
    void *out;
    op_trace *trace; /* NULL unless an element of this line is being traced */
    size_t traced;   /* its position in the line */
} line;

/* For a loop over the line: whether it has position `i`, and the request is still wanted. Once one
 * loop has stopped early, later ones stop no later. */
static inline bool line_has(const line *l, size_t i)
{
    return i < l->length &&
           ((i + 1) % WORK_BETWEEN_LOOKS != 0 || keep_going(l->pace, WORK_BETWEEN_LOOKS));
}

/* The trace for the steps that belong to one position of the output line. */
static inline op_trace *trace_at(const line *l, size_t position)
{
    return position == l->traced ? l->trace : NULL;
}

typedef struct {
    axis_set axes;
    bool reduces;               /* a line gives one element. If not, the axes must be neighbours */
    dtype lane;                 /* in which `run` reads and writes; see families/lanes.h */
    void (*run)(const line *l); /* an FP32 NaN that it writes is settled afterwards */
    const void *args;           /* these two come from ARGS(), and the plan keeps a copy */
    size_t args_size;
    /* Optional: what `run` gives on `count` lines from `first` on, faster and with NaN settled.
     * They follow each other if `step` is 1, and else lie side by side. It need not watch the time.
     */
    void (*run_many)(const line *first, size_t count);
} line_spec;

bool lines_plan(op_ctx *ctx, op_plan *plan, const line_spec *spec);
