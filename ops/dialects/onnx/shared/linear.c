#include "ops/dialects/onnx/shared/linear.h"

#include <inttypes.h>
#include <string.h>

#include "ops/families/sweep.h"
#include "ops/kernels/linear.h"

enum { X, SCALE, ZERO_POINT, OPERANDS };

static linear_attrs attrs_of(const op_node *node)
{
    return node->def->attrs ? *(const linear_attrs *)node->attrs : (linear_attrs){0};
}

static bool holds_one_value(const shape *s)
{
    return s->rank == 0 || (s->rank == 1 && s->dims[0] == 1);
}

static int64_t block_count(int64_t size, int64_t block_size)
{
    return size / block_size + (size % block_size != 0);
}

static bool check_granularity(op_ctx *ctx, const op_node *node)
{
    const tensor *x = &node->in[X], *scale = &node->in[SCALE];
    const linear_attrs a = attrs_of(node);
    if (!shape_is_known(&scale->shape) || (holds_one_value(&scale->shape) && a.block_size == 0))
        return true;
    if (!node->def->attrs)
        return fail_shape(ctx, scale, "%s has shape %s; give a scalar, or opset 13 or later",
                          scale->name, shape_phrase(&scale->shape).text);
    if (x->shape.rank == RANK_UNKNOWN)
        return true;
    if (a.axis < -x->shape.rank || a.axis >= x->shape.rank)
        return fail_attribute(
            ctx, "axis",
            "axis is %" PRId64
            ", but x has rank %d; give one of its axes, or a scalar %s and no block_size",
            a.axis, x->shape.rank, scale->name);
    if (!shape_is_known(&x->shape))
        return true;
    int64_t axis = a.axis < 0 ? a.axis + x->shape.rank : a.axis;
    shape wanted = a.block_size > 0 ? x->shape : (shape){1, {x->shape.dims[axis]}};
    if (a.block_size > 0)
        wanted.dims[axis] = block_count(wanted.dims[axis], a.block_size);
    return shape_equal(&scale->shape, &wanted) ||
           fail_shape(
               ctx, scale,
               "%s has shape %s, but x has %s; give %s, one value for each %s along axis %" PRId64,
               scale->name, shape_phrase(&scale->shape).text, shape_phrase(&x->shape).text,
               shape_phrase(&wanted).text, a.block_size > 0 ? "block" : "slice", axis);
}

bool linear_infer_shape(op_ctx *ctx, op_node *node)
{
    const tensor *scale = &node->in[SCALE], *zero = &node->in[ZERO_POINT];
    if (!check_granularity(ctx, node))
        return false;
    if (tensor_is_present(zero) && shape_is_known(&scale->shape) && shape_is_known(&zero->shape) &&
        !shape_equal(&scale->shape, &zero->shape) &&
        !(holds_one_value(&scale->shape) && holds_one_value(&zero->shape)))
        return fail_shape(ctx, zero, "%s has shape %s, but %s has %s; give both one shape",
                          zero->name, shape_phrase(&zero->shape).text, scale->name,
                          shape_phrase(&scale->shape).text);
    return infer_like_input(ctx, node);
}

/* With blocks, x is seen as [outer, length, inner] and the scale as [outer, blocks, inner]. */
typedef struct {
    const sweep *sweep;
    linear_spec spec;
    size_t block_size, length, blocks, inner;
} linear;

static const uint64_t absent_zero_point = 0;

/* Which value of a blocked scale or zero point serves element `index` of x. */
static size_t blocked_source(const linear *l, size_t index)
{
    size_t slice = index / l->inner;
    return (slice / l->length * l->blocks + slice % l->length / l->block_size) * l->inner +
           index % l->inner;
}

static const void *repeat_in_blocks(op_ctx *ctx, const linear *l, const tensor *t, size_t count)
{
    const size_t size = dtype_size(t->dtype);
    char *repeated = ctx_alloc(ctx, count, size);
    for (size_t i = 0; repeated && i < count; i += l->inner)
        memcpy(repeated + i * size, (const char *)t->data + blocked_source(l, i) * size,
               l->inner * size);
    return repeated;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const linear *l = state;
    const void *data[OPERANDS] = {node->in[X].data};
    for (size_t i = SCALE; i < OPERANDS; i++) {
        const tensor *in = &node->in[i];
        data[i] = !tensor_is_present(in) ? &absent_zero_point
                  : l->block_size > 0    ? repeat_in_blocks(ctx, l, in, tensor_count(&node->in[X]))
                                         : in->data;
        if (!data[i])
            return false;
    }
    return sweep_run(ctx, l->sweep, data, node->out[0].data);
}

static void trace_one(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const linear *l = state;
    double operands[OPERANDS] = {0};
    for (size_t i = 0; i < OPERANDS && tensor_is_present(&node->in[i]); i++) {
        size_t source = i != X && l->block_size > 0 ? blocked_source(l, index)
                                                    : sweep_source(l->sweep, i, index);
        trace_element(trace, &node->in[i], source);
        operands[i] = tensor_real(&node->in[i], source);
    }
    l->spec.trace(l->spec.args, operands, trace);
}

bool linear_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const linear_spec *spec)
{
    const shape *whole = &node->in[X].shape, *scales = &node->in[SCALE].shape;
    const linear_attrs a = attrs_of(node);
    linear l = {.spec = *spec, .block_size = (size_t)a.block_size};
    shape spread = {0};
    if (a.block_size > 0 || !holds_one_value(scales)) {
        int axis = (int)(a.axis < 0 ? a.axis + whole->rank : a.axis);
        spread = a.block_size > 0 ? *whole : shape_along_axis(whole->rank, axis, whole->dims[axis]);
        l.length = (size_t)whole->dims[axis];
        l.blocks = a.block_size > 0 ? (size_t)scales->dims[axis] : 0;
        l.inner = shape_product(whole, axis + 1, whole->rank);
    }
    sweep_port ports[OPERANDS], result = {*whole, node->out[0].dtype, spec->result_lane};
    for (size_t i = 0; i < OPERANDS; i++)
        ports[i] = tensor_is_present(&node->in[i])
                       ? (sweep_port){i == X ? *whole : spread, node->in[i].dtype, spec->lanes[i]}
                       : (sweep_port){{0}, spec->lanes[i], spec->lanes[i]};
    l.sweep = sweep_prepare(ctx, spec->row, spec->args, ports, OPERANDS, &result);
    *plan = (op_plan){l.sweep ? ctx_copy(ctx, &l, sizeof l) : NULL, execute, trace_one};
    return plan->state != NULL;
}

void trace_quantization(const void *args, const double operands[3], op_trace *trace)
{
    const linear_args *a = args;
    double quotient = linear_quotient(a, operands[X], operands[SCALE]);
    trace_f64(trace, "quotient", quotient, "x / y_scale, in %s", dtype_name(a->precision));
    trace_f64(trace, "rounded", rint(quotient), "to the nearest whole number, ties to even");
    trace_integer(trace, "output", linear_code(a, quotient, operands[ZERO_POINT]),
                  "plus y_zero_point, saturated to %s", dtype_name(a->codes));
}

static shape propose_scale_shape(op_draft *draft)
{
    const shape *whole = &draft->in[X].shape;
    if (draft->is_example || !draft->def->attrs || whole->rank == 0 || rng_one_in(draft->rng, 3))
        return (shape){0};
    int64_t axis = rng_between(draft->rng, 0, whole->rank - 1);
    draft_set_int(draft, "axis", rng_one_in(draft->rng, 2) ? axis : axis - whole->rank);
    if (!attr_find(draft->def->attrs, "block_size") || rng_one_in(draft->rng, 2))
        return (shape){1, {whole->dims[axis]}};
    int64_t block_size = rng_between(draft->rng, 1, 5);
    draft_set_int(draft, "block_size", block_size);
    shape blocked = *whole;
    blocked.dims[axis] = block_count(blocked.dims[axis], block_size);
    return blocked;
}

void linear_propose(op_draft *draft)
{
    tensor *scale = &draft->in[SCALE];
    scale->shape = draft->in[ZERO_POINT].shape = propose_scale_shape(draft);
    if (draft->is_example || rng_one_in(draft->rng, 3))
        draft_values(draft, scale, 0.25, 0.25); /* makes ties */
    else if (!rng_one_in(draft->rng, 8))
        draft_values(draft, scale, 0.01, 0.2);
}
