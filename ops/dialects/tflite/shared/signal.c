#include "ops/dialects/tflite/shared/signal.h"

#include <inttypes.h>
#include <string.h>

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    enum { FORMULA_WORK = 32 };
    const signal_kernel *kernel = state;
    const size_t count = tensor_count(node->out);
    return (!kernel->check || kernel->check(ctx, node)) &&
           parallel_for(ctx, count, FORMULA_WORK + (size_t)node->work / (count + 1), kernel->fill,
                        (void *)node);
}

static void trace_formula(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const signal_kernel *kernel = state;
    if (kernel->check && !kernel->check(trace->ctx, node))
        return;
    uint64_t element = 0;
    element_set_bits(node->out->dtype, &element, 0, kernel->formula(node, index, trace));
    trace_record(trace, "output", false, node->out->dtype, &element, "as stored");
}

bool signal_plan(op_plan *plan, const signal_kernel *kernel)
{
    *plan = (op_plan){kernel, execute, trace_formula};
    return true;
}

bool require_samples(op_ctx *ctx, const tensor *t, int64_t least)
{
    if (!require_layout(ctx, t, 1, "a list"))
        return false;
    return size_on(t, 0) == SIZE_UNKNOWN || size_on(t, 0) >= least ||
           fail_shape(ctx, t, "%s has %" PRId64 " values; give %" PRId64 " or more", t->name,
                      size_on(t, 0), least);
}

bool require_rows(op_ctx *ctx, const tensor *t)
{
    return t->shape.rank != 0 || fail_shape(ctx, t, "%s is a scalar; give rank 1 or more", t->name);
}

shape with_last_size(const tensor *t, int64_t size)
{
    shape s = t->shape;
    if (s.rank > 0)
        s.dims[s.rank - 1] = size;
    return s;
}

int64_t last_size(const tensor *t)
{
    return t->shape.rank > 0 ? t->shape.dims[t->shape.rank - 1] : SIZE_UNKNOWN;
}

bool infer_hidden_state(op_ctx *ctx, op_node *node, size_t input, size_t output, const shape *sizes)
{
    if (output < node->output_count)
        node->out[output].shape = *sizes;
    return sizes->rank == RANK_UNKNOWN ||
           require_sizes(ctx, &node->in[input], sizes, "what the last step gave");
}

const int16_t *join_history(op_ctx *ctx, const op_node *node, const tensor *history,
                            size_t history_length, size_t row, size_t kept)
{
    const size_t length = (size_t)last_size(node->in), bytes = history_length * sizeof(int16_t);
    int16_t *joined = ctx_zeroed(ctx, history_length + length, sizeof *joined);
    if (!joined || !ctx_check_time(ctx))
        return NULL;
    if (history->data)
        memcpy(joined, (const char *)history->data + row * bytes, bytes);
    memcpy(joined + history_length, (const int16_t *)node->in[0].data + row * length,
           length * sizeof *joined);
    if (kept < node->output_count)
        memcpy((char *)node->out[kept].data + row * bytes, joined + length, bytes);
    return joined;
}

void draft_first_step(op_draft *draft, size_t first)
{
    for (size_t i = first; i < draft->call.input_count; i++)
        draft_omit(&draft->in[i]);
}

void draft_signal(op_draft *draft, tensor *t, int64_t count, double low, double high)
{
    t->shape = (shape){1, {count}};
    draft_values(draft, t, low, high);
}

void draft_magnitudes(op_draft *draft, tensor *t, int64_t count, int bits)
{
    t->shape = (shape){1, {count}};
    if (!tensor_allocate(draft->ctx, t))
        return;
    for (size_t i = 0; i < (size_t)count; i++) {
        const int64_t kept = rng_between(draft->rng, 1, bits);
        element_set_bits(t->dtype, t->data, i, rng_next(draft->rng) >> (64 - kept));
    }
}
