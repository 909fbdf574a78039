#include "ops/families/fold.h"

#include <string.h>

#include "ops/families/sweep.h"
#include "ops/kernels/arithmetic.h"
#include "ops/kernels/cast.h"
#include "ops/kernels/convert.h"

/* Step i combines the result so far, which starts as input 0, with input i + 1. A last step may
 * divide by `divisor` instead. */
typedef struct {
    dtype lane;
    size_t step_count;
    const sweep **steps;
    row_fn *kernel;
    uint64_t divisor; /* one element of `lane` */
} fold;

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const fold *f = state;
    const tensor *out = &node->out[0];
    /* The output may share its memory with an input that a later step reads. */
    bool needs_scratch = f->lane != out->dtype;
    for (size_t i = 2; i < node->input_count; i++)
        needs_scratch |= node->in[i].data == out->data;
    void *partial = needs_scratch && f->step_count > 1
                        ? ctx_alloc(ctx, tensor_count(out), dtype_size(f->lane))
                        : out->data;
    for (size_t i = 0; partial && i < f->step_count; i++) {
        const void *operands[] = {i == 0 ? node->in[0].data : partial,
                                  i + 1 < node->input_count ? node->in[i + 1].data : &f->divisor};
        if (!sweep_run(ctx, f->steps[i], operands, i + 1 < f->step_count ? partial : out->data))
            return false;
    }
    return partial != NULL;
}

static void trace_one(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const fold *f = state;
    const dtype type = node->out[0].dtype;
    uint64_t partial = 0;
    for (size_t i = 0; i < node->input_count; i++) {
        const tensor *in = &node->in[i];
        size_t source = sweep_source(f->steps[i > 0 ? i - 1 : 0], i > 0, index);
        trace_element(trace, in, source);
        _Alignas(uint64_t) char operand[sizeof(uint64_t)];
        if (dtype_in(type, ON_FLOATS))
            element_set_real(f->lane, operand, 0, tensor_real(in, source));
        else
            element_set_bits(f->lane, operand, 0, (uint64_t)tensor_integer(in, source));
        if (i == 0) {
            memcpy(&partial, operand, dtype_size(f->lane));
            continue;
        }
        f->kernel(&(row){1, {&partial, operand}, &partial});
        trace_record(trace, "partial", false, f->lane, &partial, "inputs 0 to %zu, combined", i);
    }
    if (f->step_count == node->input_count)
        KERNEL(trace->ctx->isa, divide)->on[f->lane](&(row){1, {&partial, &f->divisor}, &partial});
    uint64_t result = partial;
    if (f->lane != type)
        KERNEL(trace->ctx->isa, convert)->rows[f->lane][type](&(row){1, {&partial}, &result});
    trace_record(trace, "output", false, type, &result, "%s", node->def->summary);
}

bool fold_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const fold_spec *spec)
{
    const tensor *out = &node->out[0];
    if (node->input_count == 1)
        return elementwise_plan(ctx, node, plan,
                                &(elementwise_spec){.kernel = KERNEL(ctx->isa, identity)});
    fold *f = ctx_zeroed(ctx, 1, sizeof *f);
    if (!f)
        return false;
    f->lane = kernel_lane(spec->kernel, out->dtype);
    f->kernel = spec->kernel->on[f->lane];
    f->step_count = node->input_count - 1 + spec->averages;
    f->steps = ctx_alloc(ctx, f->step_count, sizeof(const sweep *));
    if (spec->averages)
        element_set_real(f->lane, &f->divisor, 0, (double)node->input_count);
    sweep_port so_far = {node->in[0].shape, out->dtype, f->lane};
    for (size_t i = 0; f->steps && i < f->step_count; i++) {
        bool divides = i + 1 == node->input_count;
        sweep_port operands[] = {
            so_far, divides ? (sweep_port){{0}, f->lane, f->lane}
                            : (sweep_port){node->in[i + 1].shape, out->dtype, f->lane}};
        so_far = (sweep_port){out->shape, i + 1 < f->step_count ? f->lane : out->dtype, f->lane};
        f->steps[i] =
            sweep_prepare(ctx, divides ? KERNEL(ctx->isa, divide)->on[f->lane] : f->kernel, NULL,
                          operands, 2, &so_far);
        if (!f->steps[i])
            return false;
    }
    *plan = (op_plan){.state = f, .execute = execute, .trace = trace_one};
    return f->steps != NULL;
}
