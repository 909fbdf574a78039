/* The steps that led to one output element. Formulas take an `op_trace *` that is NULL when they
 * run for real, so a trace comes from the code that gives the result. */
#pragma once

#include "ops/core/context.h"

typedef struct trace_step {
    struct trace_step *next;
    const char *name;   /* snake_case, for programs: "accumulator" */
    const char *detail; /* for people: how the value came about */
    tensor value;       /* a scalar, except for a table */
    bool is_constant;   /* prepared once, the same for every element (of the channel) */
} trace_step;

/* The last step that is no constant holds the output element. Memory that runs out while steps are
 * recorded shows in ctx_check_memory. */
typedef struct {
    op_ctx *ctx;
    trace_step *first, *last;
} op_trace;

void trace_record(op_trace *trace, const char *name, bool is_constant, dtype type,
                  const void *value, const char *format, ...) PRINTF_LIKE(6);

/* Each takes (trace, name, value, format...), and costs one test when trace is NULL. */
#define TRACE_AS(is_constant, type, c_type, trace, name, value, ...)                               \
    ((trace) ? trace_record(trace, name, is_constant, type, &(c_type){value}, __VA_ARGS__)         \
             : (void)0)
#define trace_integer(...) TRACE_AS(false, DT_I64, int64_t, __VA_ARGS__)
#define trace_f32(...) TRACE_AS(false, DT_F32, float, __VA_ARGS__)
#define trace_f64(...) TRACE_AS(false, DT_F64, double, __VA_ARGS__)
#define trace_constant(...) TRACE_AS(true, DT_I64, int64_t, __VA_ARGS__)
#define trace_constant_f32(...) TRACE_AS(true, DT_F32, float, __VA_ARGS__)
#define trace_constant_f64(...) TRACE_AS(true, DT_F64, double, __VA_ARGS__)

/* Records element `index` of a tensor under the tensor's name. */
void trace_element(op_trace *trace, const tensor *t, size_t index);

/* Records a prepared table, which must outlive the trace. */
void trace_table(op_trace *trace, const char *name, dtype type, const void *entries, size_t count,
                 const char *detail);
