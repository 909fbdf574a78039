#include "ops/families/pipeline.h"

#include <assert.h>
#include <string.h>

#include "ops/core/cancel.h"
#include "ops/families/cast.h"

/* The values are the operator's inputs, then its outputs, then the others. */
typedef struct {
    size_t count;
    const tensor *tensors;
    const pipe_value *homes;
    const stage *first, *summing;
    double gain, slack;
} pipeline_plan;

static pipe_value add_value(pipeline *p, tensor t)
{
    assert(p->count < MOST_PIPE_VALUES);
    p->tensors[p->count] = t;
    p->homes[p->count] = p->count;
    return p->count++;
}

void pipeline_start(pipeline *p, op_ctx *ctx, const op_node *node)
{
    *p = (pipeline){.ctx = ctx, .node = node};
    for (size_t i = 0; i < node->input_count; i++)
        add_value(p, node->in[i]);
    for (size_t i = 0; i < node->output_count; i++)
        p->tensors[add_value(p, node->out[i])].data = NULL;
}

const tensor *pipeline_tensor(const pipeline *p, pipe_value value)
{
    static const tensor absent = {.name = "", .path = "/inputs"};
    return value == NO_VALUE ? &absent : &p->tensors[value];
}

pipe_value pipeline_scratch(pipeline *p, const char *name, dtype type, shape sizes)
{
    return add_value(p, (tensor){.name = name, .path = "/inputs", .dtype = type, .shape = sizes});
}

pipe_value pipeline_constant(pipeline *p, const char *name, dtype type, const void *value)
{
    const pipe_value constant = pipeline_scratch(p, name, type, (shape){0});
    p->tensors[constant].data = (void *)value;
    return constant;
}

pipe_value pipeline_output(const pipeline *p, size_t port)
{
    return p->node->input_count + port;
}

void pipeline_deliver(pipeline *p, pipe_value scratch, size_t port)
{
    const pipe_value home = p->homes[scratch];
    for (pipe_value value = 0; value < p->count; value++)
        if (p->homes[value] == home)
            p->homes[value] = pipeline_output(p, port);
}

pipe_value pipeline_reshape(pipeline *p, pipe_value value, shape sizes)
{
    const pipe_value view = add_value(p, p->tensors[value]);
    p->tensors[view].shape = sizes;
    p->homes[view] = p->homes[value];
    return view;
}

stage *pipeline_add(pipeline *p, const char *summary, value_list inputs, value_list outputs)
{
    const size_t count = inputs.count + outputs.count;
    assert(count <= MOST_STAGE_PORTS);
    stage *s = p->has_failed ? NULL : ctx_zeroed(p->ctx, 1, sizeof *s);
    tensor *tensors = s ? ctx_alloc(p->ctx, count, sizeof *tensors) : NULL;
    if (!tensors) {
        p->has_failed = true;
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        s->ports[i] = i < inputs.count ? inputs.values[i] : outputs.values[i - inputs.count];
        tensors[i] = *pipeline_tensor(p, s->ports[i]);
    }
    s->def = *p->node->def;
    s->def.summary = summary;
    s->node = *p->node;
    s->node.def = &s->def;
    s->node.in = tensors;
    s->node.input_count = inputs.count;
    s->node.out = tensors + inputs.count;
    s->node.output_count = outputs.count;
    *(p->last ? &p->last->next : &p->first) = s;
    return p->last = s;
}

pipe_value pipeline_elementwise(pipeline *p, const char *summary, const elementwise_spec *spec,
                                value_list operands, pipe_value result)
{
    stage *s = pipeline_add(p, summary, operands, VALUES(result));
    if (s && elementwise_plan(p->ctx, &s->node, &s->plan, spec))
        s->is_traced = shape_count(&s->node.out->shape) == tensor_count(p->node->out);
    else
        p->has_failed = true;
    return result;
}

pipe_value pipeline_kernel(pipeline *p, const char *name, const row_kernel *kernel, real_args args,
                           value_list operands)
{
    const tensor *first = pipeline_tensor(p, operands.values[0]);
    return pipeline_elementwise(p, name, &(elementwise_spec){.kernel = kernel, ARGS(args)},
                                operands, pipeline_scratch(p, name, first->dtype, first->shape));
}

pipe_value pipeline_cast(pipeline *p, pipe_value value, dtype type)
{
    const tensor *from = pipeline_tensor(p, value);
    if (!tensor_is_present(from) || from->dtype == type)
        return value;
    const pipe_value result = pipeline_scratch(p, from->name, type, from->shape);
    stage *s = pipeline_add(p, "converted", VALUES(value), VALUES(result));
    if (s && cast_plan(p->ctx, &s->node, &s->plan))
        s->is_traced = tensor_count(from) == tensor_count(p->node->out);
    else
        p->has_failed = true;
    return result;
}

/* A stage's node during one run. */
typedef struct {
    op_node node;
    tensor tensors[MOST_STAGE_PORTS];
} bound_node;

/* `memory` has the data of each value that is its own home. */
static const op_node *bind(const stage *s, const pipe_value *homes, void *const *memory,
                           bound_node *bound)
{
    bound->node = s->node;
    bound->node.in = bound->tensors;
    bound->node.out = bound->tensors + s->node.input_count;
    for (size_t i = 0; i < s->node.input_count + s->node.output_count; i++) {
        bound->tensors[i] = s->node.in[i];
        if (s->ports[i] != NO_VALUE)
            bound->tensors[i].data = memory[homes[s->ports[i]]];
    }
    return &bound->node;
}

static bool run_stage(op_ctx *ctx, const stage *s, const pipe_value *homes, void **memory)
{
    bool is_empty = true;
    for (size_t i = 0; i < s->node.output_count; i++) {
        tensor out = s->node.out[i];
        void **data = &memory[homes[s->ports[s->node.input_count + i]]];
        if (!*data && !tensor_allocate(ctx, &out))
            return false;
        *data = *data ? *data : out.data;
        is_empty &= tensor_count(&out) == 0;
    }
    bound_node bound;
    const arena_mark before = ctx->arena->top;
    const bool done =
        is_empty || s->plan.execute(ctx, bind(s, homes, memory, &bound), s->plan.state);
    arena_rewind(ctx->arena, before);
    return done;
}

static void drop_last_stage(pipeline *p)
{
    stage **link = &p->first;
    for (p->last = NULL; (*link)->next; link = &(*link)->next)
        p->last = *link;
    *link = NULL;
}

void pipeline_fold(pipeline *p)
{
    if (p->has_failed)
        return;
    const stage *s = p->last;
    for (const tensor *in = s->node.in; in < s->node.in + s->node.input_count; in++)
        if (tensor_is_present(in) && !in->data)
            return;
    void *memory[MOST_PIPE_VALUES];
    for (pipe_value value = 0; value < p->count; value++)
        memory[value] = p->tensors[value].data;
    p->has_failed = !run_stage(p->ctx, s, p->homes, memory);
    for (pipe_value value = 0; value < p->count; value++)
        p->tensors[value].data = memory[p->homes[value]];
    drop_last_stage(p);
}

void pipeline_bound_by(pipeline *p, const stage *summing, double gain, double slack)
{
    p->summing = summing;
    p->gain = gain;
    p->slack = slack;
}

/* Leaves the outputs without memory, so that stages get scratch for them. */
static void find_inputs(const pipeline_plan *p, const op_node *node, void **memory)
{
    for (pipe_value value = 0; value < p->count; value++)
        memory[value] = value < node->input_count ? node->in[value].data : p->tensors[value].data;
}

/* Runs the stages before `end`, which may be NULL for all. */
static bool run_until(op_ctx *ctx, const pipeline_plan *p, const stage *end, void **memory)
{
    for (const stage *s = p->first; s != end; s = s->next)
        if (!run_stage(ctx, s, p->homes, memory))
            return false;
    return true;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    void *memory[MOST_PIPE_VALUES];
    find_inputs(state, node, memory);
    for (size_t i = 0; i < node->output_count; i++)
        memory[node->input_count + i] = node->out[i].data;
    return run_until(ctx, state, NULL, memory);
}

/* A scalar that a stage gives serves every element. */
static void trace_scalars(const op_node *node, op_trace *trace)
{
    for (const tensor *out = node->out; out < node->out + node->output_count; out++)
        if (out->shape.rank == 0)
            trace_record(trace, out->name, true, out->dtype, out->data, "%s", node->def->summary);
}

static void trace_stages(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const pipeline_plan *p = state;
    void *memory[MOST_PIPE_VALUES];
    find_inputs(p, node, memory);
    if (!run_until(trace->ctx, p, NULL, memory))
        return;
    trace_step *result = NULL;
    const char *result_name = NULL;
    for (const stage *s = p->first; s; s = s->next) {
        bound_node bound;
        const op_node *own = bind(s, p->homes, memory, &bound);
        if (!s->is_traced || !s->plan.trace) {
            trace_scalars(own, trace);
            continue;
        }
        /* What was the output so far is only a step now. */
        if (result && strcmp(result->name, "output") == 0)
            result->name = result_name;
        s->plan.trace(own, s->plan.state, index, trace);
        result = trace->last;
        result_name = s->node.out->name;
    }
}

static bool bound_sums(op_ctx *ctx, const op_node *node, const void *state, double *const *atols)
{
    const pipeline_plan *p = state;
    const stage *s = p->summing;
    void *memory[MOST_PIPE_VALUES];
    bound_node bound;
    find_inputs(p, node, memory);
    if (!run_until(ctx, p, s, memory) ||
        !s->plan.bound_sums(ctx, bind(s, p->homes, memory, &bound), s->plan.state, atols))
        return false;
    pacer pace = {ctx};
    for (size_t i = 0, count = tensor_count(node->out); i < count && keep_going(&pace, 1); i++)
        atols[0][i] = atols[0][i] * p->gain + p->slack;
    return ctx_check_time(ctx);
}

bool pipeline_finish(pipeline *p, op_plan *plan)
{
    if (p->has_failed)
        return false;
    const pipeline_plan kept = {.count = p->count,
                                .tensors = ctx_copy(p->ctx, p->tensors, p->count * sizeof(tensor)),
                                .homes = ctx_copy(p->ctx, p->homes, p->count * sizeof(pipe_value)),
                                .first = p->first,
                                .summing = p->summing,
                                .gain = p->gain,
                                .slack = p->slack};
    *plan = (op_plan){ctx_copy(p->ctx, &kept, sizeof kept), execute,
                      p->last->is_traced && p->last->plan.trace ? trace_stages : NULL,
                      p->summing ? bound_sums : NULL};
    return kept.tensors && kept.homes && plan->state;
}

typedef struct {
    op_plan plain, faster;
} shortcut;

static bool execute_faster(op_ctx *ctx, const op_node *node, const void *state)
{
    const op_plan *faster = &((const shortcut *)state)->faster;
    return faster->execute(ctx, node, faster->state);
}

static void trace_plainly(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const op_plan *plain = &((const shortcut *)state)->plain;
    plain->trace(node, plain->state, index, trace);
}

static bool bound_plainly(op_ctx *ctx, const op_node *node, const void *state, double *const *atols)
{
    const op_plan *plain = &((const shortcut *)state)->plain;
    return plain->bound_sums(ctx, node, plain->state, atols);
}

bool plan_with_shortcut(op_ctx *ctx, op_plan *plan, const op_plan *faster)
{
    const shortcut both = {*plan, *faster};
    *plan = (op_plan){ctx_copy(ctx, &both, sizeof both), execute_faster,
                      both.plain.trace ? trace_plainly : NULL,
                      both.plain.bound_sums ? bound_plainly : NULL};
    return plan->state != NULL;
}
