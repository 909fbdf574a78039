#include "ops/dialects/onnx/shared/slices.h"

#include <inttypes.h>
#include <string.h>

shape with_new_axis(const shape *s, int64_t axis, int64_t size)
{
    const int rank = s->rank + 1;
    if (s->rank == RANK_UNKNOWN || rank > MAX_RANK || axis < -rank || axis >= rank)
        return (shape){.rank = RANK_UNKNOWN};
    axis += axis < 0 ? rank : 0;
    shape whole = {rank};
    for (int i = 0; i < rank; i++)
        whole.dims[i] = i == axis ? size : s->dims[i < axis ? i : i - 1];
    return whole;
}

shape without_axis(const shape *s, int axis)
{
    shape slice = {s->rank - 1};
    for (int i = 0; i < slice.rank; i++)
        slice.dims[i] = s->dims[i < axis ? i : i + 1];
    return slice;
}

static bool record_along_axis(op_ctx *ctx, const char *op, int64_t axis, tensor *inputs,
                              size_t count, tensor *value)
{
    attr_value attr = {"axis", VALUE_INT, .integer = axis};
    op_call call = {.attrs = &attr, .attr_count = 1, .inputs = inputs, .input_count = count};
    return ctx->session->record(ctx, op, &call, value);
}

bool take_slice(op_ctx *ctx, const tensor *whole, int axis, int64_t index, held_tensor *slice)
{
    const shape *s = &whole->shape;
    tensor part = {.name = whole->name,
                   .path = whole->path,
                   .dtype = whole->dtype,
                   .shape = without_axis(s, axis),
                   .data = whole->data};
    const size_t size = tensor_bytes(&part);
    /* The whole's first bytes only give the place its size. */
    if (!hold_tensor(ctx, slice, &part))
        return false;
    const size_t run = shape_product(s, axis + 1, s->rank) * dtype_size(whole->dtype);
    const char *from = (const char *)whole->data + (size_t)index * run;
    for (size_t done = 0; done < size; done += run)
        memcpy((char *)slice->storage + done, from + done * (size_t)s->dims[axis], run);
    tensor inputs[] = {*whole, {.dtype = DT_I64, .data = &index}};
    return !ctx->session->record ||
           record_along_axis(ctx, "onnx.Gather", axis, inputs, COUNT_OF(inputs), &slice->tensor);
}

static bool make_room(op_ctx *ctx, slice_stack *stack, size_t slice_bytes)
{
    if (stack->count < stack->room)
        return true;
    stack->room = 2 * stack->room + 1;
    const size_t origin_size = ctx->session->record ? sizeof *stack->origins : 0;
    char *values = ctx_alloc(ctx, stack->room, slice_bytes);
    uint32_t *origins = ctx_alloc(ctx, stack->room, origin_size);
    if (!values || !origins)
        return false;
    if (stack->count > 0) {
        memcpy(values, stack->values, stack->count * slice_bytes);
        memcpy(origins, stack->origins, stack->count * origin_size);
    }
    stack->values = values;
    stack->origins = origins;
    return true;
}

bool stack_push(op_ctx *ctx, slice_stack *stack, const tensor *slice)
{
    const tensor *first = &stack->slice;
    if (slice->shape.rank == MAX_RANK || tensor_is_container(slice))
        return fail(ctx, ERR_UNSUPPORTED, "/model",
                    "the scan output %s must be a tensor of a rank below %d",
                    quoted(slice->name).text, MAX_RANK);
    if (stack->count == 0)
        stack->slice = *slice;
    if (slice->dtype != first->dtype || !shape_equal(&slice->shape, &first->shape))
        return fail(ctx, ERR_SHAPE, "/model",
                    "the scan output %s is %s of shape %s in turn %zu, but was %s of shape %s",
                    quoted(slice->name).text, dtype_name(slice->dtype),
                    shape_phrase(&slice->shape).text, stack->count, dtype_name(first->dtype),
                    shape_phrase(&first->shape).text);
    const size_t size = tensor_bytes(slice);
    if (!make_room(ctx, stack, size))
        return false;
    memcpy(stack->values + stack->count * size, slice->data, size);
    if (ctx->session->record)
        stack->origins[stack->count] = slice->origin;
    stack->count++;
    return true;
}

static bool record_stack(op_ctx *ctx, const slice_stack *stack, int64_t axis, bool is_reversed,
                         tensor *out)
{
    tensor *parts = ctx_alloc(ctx, stack->count, sizeof *parts);
    for (size_t i = 0; parts && i < stack->count; i++) {
        const size_t index = is_reversed ? stack->count - 1 - i : i;
        tensor inputs[] = {stack->slice, {.dtype = DT_I64, .shape = {1, {1}}, .data = &axis}};
        inputs->data = stack->values + index * tensor_bytes(inputs);
        inputs->origin = stack->origins[index];
        parts[i] = *inputs;
        parts[i].shape = with_new_axis(&inputs->shape, axis, 1);
        op_call call = {.inputs = inputs, .input_count = COUNT_OF(inputs)};
        if (!ctx->session->record(ctx, "onnx.Unsqueeze", &call, &parts[i]))
            return false;
    }
    return parts && record_along_axis(ctx, "onnx.Concat", axis, parts, stack->count, out);
}

static void interleave(const slice_stack *stack, int axis, bool is_reversed, char *to)
{
    const shape *s = &stack->slice.shape;
    const size_t size = tensor_bytes(&stack->slice);
    const size_t run = shape_product(s, axis, s->rank) * dtype_size(stack->slice.dtype);
    for (size_t done = 0; done < size; done += run) {
        for (size_t i = 0; i < stack->count; i++) {
            const size_t index = is_reversed ? stack->count - 1 - i : i;
            to = mempcpy(to, stack->values + index * size + done, run);
        }
    }
}

bool stack_finish(op_ctx *ctx, const slice_stack *stack, int64_t axis, bool is_reversed,
                  tensor *out)
{
    const tensor *slice = &stack->slice;
    out->dtype = slice->dtype;
    out->shape = with_new_axis(&slice->shape, axis, (int64_t)stack->count);
    if (out->shape.rank == RANK_UNKNOWN)
        return fail(ctx, ERR_SHAPE, "/model",
                    "the scan output %s has rank %d, so it cannot be stacked along axis %" PRId64,
                    quoted(slice->name).text, slice->shape.rank, axis);
    axis += axis < 0 ? out->shape.rank : 0;
    out->data = stack->values;
    if (axis > 0 || is_reversed) {
        if (!tensor_allocate(ctx, out))
            return false;
        interleave(stack, (int)axis, is_reversed, out->data);
    }
    return !ctx->session->record || record_stack(ctx, stack, axis, is_reversed, out);
}

bool set_empty_stack(op_ctx *ctx, const tensor *declared, int64_t axis, tensor *out)
{
    out->shape = with_new_axis(&declared->shape, axis, 0);
    if (out->shape.rank == RANK_UNKNOWN)
        out->shape = (shape){1, {0}};
    for (int i = 0; i < out->shape.rank; i++)
        out->shape.dims[i] = out->shape.dims[i] == SIZE_UNKNOWN ? 0 : out->shape.dims[i];
    if (!tensor_is_present(out))
        return fail(ctx, ERR_MODEL, "/model",
                    "the body never ran, and the model does not declare the datatype of %s",
                    quoted(declared->name).text);
    return tensor_allocate(ctx, out);
}
