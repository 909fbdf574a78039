#include "ops/core/trace.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "ops/core/phrase.h"

static void append(op_trace *trace, trace_step step)
{
    step.detail = ctx_string(trace->ctx, step.detail, strlen(step.detail));
    trace_step *stored = ctx_copy(trace->ctx, &step, sizeof step);
    if (!stored || !step.detail || !step.value.data)
        return;
    *(trace->last ? &trace->last->next : &trace->first) = stored;
    trace->last = stored;
}

void trace_record(op_trace *trace, const char *name, bool is_constant, dtype type,
                  const void *value, const char *format, ...)
{
    phrase detail;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail.text, sizeof detail.text, format, arguments);
    va_end(arguments);
    tensor scalar = {.dtype = type, .data = ctx_copy(trace->ctx, value, dtype_size(type))};
    append(trace, (trace_step){NULL, name, detail.text, scalar, is_constant});
}

void trace_element(op_trace *trace, const tensor *t, size_t index)
{
    if (!trace)
        return;
    shape position = {.rank = t->shape.rank};
    shape_coordinates(&t->shape, index, position.dims);
    trace_record(trace, t->name, false, t->dtype,
                 (const char *)t->data + index * dtype_size(t->dtype), "element %s",
                 shape_phrase(&position).text);
}

void trace_table(op_trace *trace, const char *name, dtype type, const void *entries, size_t count,
                 const char *detail)
{
    tensor table = {.dtype = type, .shape = {1, {(int64_t)count}}, .data = (void *)entries};
    if (trace)
        append(trace, (trace_step){NULL, name, detail, table, true});
}
