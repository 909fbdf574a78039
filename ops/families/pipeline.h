/* An operator that is several others in a row. Each stage has a node and a plan of its own, which
 * any family can fill, and hands its results on in scratch memory.
 *
 * After a failure, which fills the context's error, every later call does nothing, and
 * pipeline_finish is false. */
#pragma once

#include "ops/families/elementwise.h"

/* Names a tensor of the pipeline. The numbers of the operator's ports name its inputs. */
typedef size_t pipe_value;
#define NO_VALUE SIZE_MAX /* an optional input that is left out */

typedef struct {
    size_t count;
    const pipe_value *values;
} value_list;

#define VALUES(...)                                                                                \
    ((value_list){COUNT_OF(((pipe_value[]){__VA_ARGS__})), (pipe_value[]){__VA_ARGS__}})

enum { MOST_PIPE_VALUES = 48, MOST_STAGE_PORTS = 16 };

typedef struct stage {
    op_node node; /* the operator's, but for its tensors and summary */
    op_plan plan;
    /* Element i of its output goes into element i of the operator's, so a trace shows its steps. */
    bool is_traced;

    /* The rest is the pipeline's own. */
    struct stage *next;
    op_def def;
    pipe_value ports[MOST_STAGE_PORTS]; /* inputs, then outputs */
} stage;

typedef struct {
    op_ctx *ctx;
    const op_node *node;
    bool has_failed;
    size_t count;
    tensor tensors[MOST_PIPE_VALUES];
    pipe_value homes[MOST_PIPE_VALUES]; /* the value whose memory each one lies in */
    stage *first, *last;
    const stage *summing;
    double gain, slack;
} pipeline;

void pipeline_start(pipeline *p, op_ctx *ctx, const op_node *node);

/* It has data only if that is constant. NO_VALUE gives a tensor that is not present. */
const tensor *pipeline_tensor(const pipeline *p, pipe_value value);

/* Memory for a stage to fill. Traces call it `name`. */
pipe_value pipeline_scratch(pipeline *p, const char *name, dtype type, shape sizes);

/* A scalar. `value` must outlive the plan. */
pipe_value pipeline_constant(pipeline *p, const char *name, dtype type, const void *value);

/* The operator's output `port`, for a stage to fill. */
pipe_value pipeline_output(const pipeline *p, size_t port);

/* Puts scratch, which has as many bytes as the output `port`, in that output's memory. */
void pipeline_deliver(pipeline *p, pipe_value scratch, size_t port);

/* The same elements under another shape. */
pipe_value pipeline_reshape(pipeline *p, pipe_value value, shape sizes);

/* The caller then fills the stage's plan, for the stage's node. NULL on failure. */
stage *pipeline_add(pipeline *p, const char *summary, value_list inputs, value_list outputs);

/* Adds a traced stage that fills `result` from operands that broadcast to it, and returns that. */
pipe_value pipeline_elementwise(pipeline *p, const char *summary, const elementwise_spec *spec,
                                value_list operands, pipe_value result);

/* The same for a kernel whose result has the first operand's shape. Traces call that `name`. */
pipe_value pipeline_kernel(pipeline *p, const char *name, const row_kernel *kernel, real_args args,
                           value_list operands);

/* `value` as another datatype, by a stage unless it has that one or is not present. */
pipe_value pipeline_cast(pipeline *p, pipe_value value, dtype type);

/* If the last stage reads only constants, runs it now, and its outputs are constants too. */
void pipeline_fold(pipeline *p);

/* Makes the operator's atols those of a stage that sums floats, output for output. Later stages may
 * multiply the first output's errors by `gain`, and add `slack` of their own. */
void pipeline_bound_by(pipeline *p, const stage *summing, double gain, double slack);

bool pipeline_finish(pipeline *p, op_plan *plan);

/* Makes `plan` execute as `faster` does, which gives the same bits. It still traces, and bounds its
 * sums, as it did. */
bool plan_with_shortcut(op_ctx *ctx, op_plan *plan, const op_plan *faster);
