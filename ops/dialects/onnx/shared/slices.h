/* Taking a tensor apart along an axis, a slice for each turn of a loop, and stacking slices again.
 */
#pragma once

#include "ops/core/control_flow.h"

/* `s` with a new axis of `size` at `axis`, which counts from the end of the result if it is
 * negative. Its rank is unknown if that of `s` is, or if the axis does not fit. */
shape with_new_axis(const shape *s, int64_t axis, int64_t size);

/* `s` without that axis, which it has. */
shape without_axis(const shape *s, int axis);

/* Copies position `index` of an axis into `slice`, which then lacks that axis. */
bool take_slice(op_ctx *ctx, const tensor *whole, int axis, int64_t index, held_tensor *slice);

/* Start from all zeros. */
typedef struct {
    tensor slice; /* the first one's datatype and shape */
    size_t count, room;
    char *values;
    uint32_t *origins; /* by slice, while a run is recorded */
} slice_stack;

/* Refuses a slice of another datatype or shape than the first. */
bool stack_push(op_ctx *ctx, slice_stack *stack, const tensor *slice);

/* Gives `out` the slices, of which there is at least one, along a new axis. */
bool stack_finish(op_ctx *ctx, const slice_stack *stack, int64_t axis, bool is_reversed,
                  tensor *out);

/* Makes `out` a stack of no slices. With none to go by, onnxruntime takes the shape that is
 * declared for one, and 0 for what that leaves open. */
bool set_empty_stack(op_ctx *ctx, const tensor *declared, int64_t axis, tensor *out);
