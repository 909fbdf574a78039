#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/dialects/onnx/shared/window.h"
#include "ops/families/blocks.h"
#include "ops/families/shape_rules.h"

enum { X, INDICES };

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *x = &node->in[X];
    shape *y = &node->out[0].shape;
    window w;
    if (!onnx_window(ctx, node, NULL, &w) ||
        !require_shaped(ctx, &node->in[INDICES], x->shape, "the shape of X"))
        return false;
    const int_argument stated = argument_named(node, "output_shape");
    if (stated.is_given)
        return require_count(ctx, &stated, x->shape.rank, "one for each axis of X") &&
               argument_as_shape(ctx, &node->out[0], &stated, 0, y);
    *y = x->shape;
    for (int axis = 0; axis < w.rank; axis++) {
        const window_axis *a = &w.axes[axis];
        if (a->input == SIZE_UNKNOWN)
            continue;
        const int64_t reach = size_sum(size_product(a->input, a->stride), a->kernel);
        if ((y->dims[2 + axis] = reach - a->stride - a->before - a->after) < 0)
            return fail_attribute(ctx, "pads", "pads leaves nothing of axis %d; give less",
                                  2 + axis);
    }
    return true;
}

static bool find_places(op_ctx *ctx, const op_node *node, int64_t *places)
{
    const shape flat = SHAPE_OF((int64_t)tensor_count(&node->out[0]));
    return read_coordinates(ctx, &node->in[INDICES], tensor_count(&node->in[X]), &flat, 1, places);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    static const uint64_t zero = 0;
    const scatter_spec spec = {.start = {.constant = &zero, .extent = node->out[0].shape},
                               .updates = X,
                               .count = tensor_count(&node->in[X]),
                               .length = 1,
                               .find = find_places};
    return scatter_plan(ctx, node, plan, &spec);
}

static void propose(op_draft *draft)
{
    const shape x = draft->in[X].shape = draft_shape(draft, 3, 4);
    shape y = x;
    int64_t kernel[MAX_RANK], strides[MAX_RANK];
    for (int axis = 2; axis < x.rank; axis++) {
        kernel[axis] = draft_small_size(draft, 3);
        strides[axis] = draft_small_size(draft, 2);
        y.dims[axis] = (x.dims[axis] - 1) * strides[axis] + kernel[axis];
    }
    draft_set_ints(draft, "kernel_shape", kernel + 2, (size_t)x.rank - 2);
    draft_set_ints(draft, "strides", strides + 2, (size_t)x.rank - 2);
    draft_input(draft, INDICES, x, 0, (double)shape_count(&y) - 1);
    y.dims[y.rank - 1] += rng_between(draft->rng, 0, 1);
    draft_argument(draft, "output_shape", y.dims, (size_t)y.rank);
}

const op_def onnx_max_unpool[] = ONNX_VERSIONS(
    (SINCE(9, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "MaxUnpool",
    .summary = "Zeros, with each element of X at the flat position that MaxPool found it in.",
    .notes = "The positions count through the whole output, also where output_shape is given. Of "
             "two elements for one position the later stays.",
    .verified = ONNX_VERIFIED, .meaning = "max_unpool",
    .inputs = PORTS({"X"}, {"I", TYPE_U}, {"output_shape", TYPE_U, PORT_OPTIONAL | PORT_VALUE}),
    .outputs = PORTS({"output"}), .types[TYPE_U].accepted = ON_I64,
    .attrs = ATTRS(onnx_window_attrs,
                   {ATTR(onnx_window_attrs, kernel_shape, ATTR_INTS), .min = 1, .max = INT32_MAX,
                    .doc = "The pool's window."},
                   ONNX_PADS, ONNX_STRIDES),
    .infer = infer, .prepare = prepare, .propose = propose);
