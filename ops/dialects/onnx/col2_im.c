#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/dialects/onnx/shared/window.h"
#include "ops/families/points.h"
#include "ops/families/shape_rules.h"

/* The window of the convolution whose blocks the input holds. Its rank may be unknown. */
static bool read_window(op_ctx *ctx, const op_node *node, window *w)
{
    const int_argument image_sizes = argument_named(node, "image_shape");
    const int_argument block_sizes = argument_named(node, "block_shape");
    shape image, block;
    if (!argument_as_shape(ctx, &node->out[0], &image_sizes, 1, &image) ||
        !argument_as_shape(ctx, &node->out[0], &block_sizes, 1, &block) ||
        !require_count(ctx, &block_sizes, image.rank, "as image_shape has"))
        return false;
    *w = (window){.rank = RANK_UNKNOWN};
    if (image.rank == RANK_UNKNOWN || block.rank == RANK_UNKNOWN)
        return true;
    /* The shapes that a convolution's input and weights would have. */
    tensor x = {"image_shape", image_sizes.input->path}, kernel = {"block_shape", x.path};
    if (!shape_of_rank(ctx, &node->out[0], image.rank + 2, &x.shape))
        return false;
    kernel.shape = x.shape;
    for (int axis = 0; axis < image.rank; axis++) {
        x.shape.dims[2 + axis] = image.dims[axis];
        kernel.shape.dims[2 + axis] = block.dims[axis];
    }
    op_node forward = *node;
    forward.in = &x;
    return onnx_window(ctx, &forward, &kernel, w) && window_resolve(ctx, &x, w);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *input = &node->in[0];
    window w;
    if (!require_rank_between(ctx, input, 3, 3) || !read_window(ctx, node, &w))
        return false;
    if (w.rank == RANK_UNKNOWN)
        return true;
    shape *image = &node->out[0].shape;
    *image = (shape){2 + w.rank, {size_on(input, 0)}};
    int64_t taps = 1, blocks = 1;
    for (int axis = 0; axis < w.rank; axis++) {
        image->dims[2 + axis] = w.axes[axis].input;
        taps = size_product(taps, w.axes[axis].kernel);
        blocks = size_product(blocks, w.axes[axis].output);
    }
    if (!split_size(ctx, input, 1, taps, "the size of a block", &image->dims[1]))
        return false;
    points_estimate(node, window_volume(&w));
    return require_shaped(ctx, input, SHAPE_OF(SIZE_UNKNOWN, SIZE_UNKNOWN, blocks),
                          "[batch, channels * block size, blocks in the image]");
}

/* The block whose tap `tap` lies on the point, or -1. */
static int64_t block_under(const window *w, const point *p, const int64_t *tap)
{
    int64_t block = 0;
    for (int axis = 0; axis < w->rank; axis++) {
        const window_axis *a = &w->axes[axis];
        const int64_t start = p->at[2 + axis] + a->before - tap[axis] * a->dilation;
        if (start < 0 || start % a->stride != 0 || start / a->stride >= a->output)
            return -1;
        block = block * a->output + start / a->stride;
    }
    return block;
}

static real_sum overlaid(const point *p)
{
    const window *w = p->args;
    const tensor *input = &p->node->in[0];
    const int64_t *sizes = input->shape.dims, taps = sizes[1] / p->node->out[0].shape.dims[1];
    int64_t kernel[MAX_RANK], tap[MAX_RANK] = {0}, row = p->at[0] * sizes[1] + p->at[1] * taps;
    for (int axis = 0; axis < w->rank; axis++)
        kernel[axis] = w->axes[axis].kernel;
    real_sum sum = {0};
    do {
        const int64_t block = block_under(w, p, tap);
        if (block >= 0)
            add_term(&sum, tensor_real(input, (size_t)(row * sizes[2] + block)));
        row++;
    } while (next_position(tap, kernel, w->rank) && keep_going(p->pace, 1));
    return sum;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    window w;
    return read_window(ctx, node, &w) &&
           points_plan(ctx, plan, &(point_spec){overlaid, .terms = window_volume(&w), ARGS(w)});
}

static void propose(op_draft *draft)
{
    const window w = onnx_draft_window(draft);
    int64_t image[MAX_RANK], block[MAX_RANK], taps = 1, blocks = 1;
    for (int axis = 0; axis < w.rank; axis++) {
        const window_axis *a = &w.axes[axis];
        image[axis] = a->input;
        taps *= block[axis] = a->kernel;
        blocks *= (a->input + a->before + a->after - window_extent(a)) / a->stride + 1;
    }
    const int64_t batch = draft_small_size(draft, 2);
    draft_input(draft, 0, SHAPE_OF(batch, taps * draft_small_size(draft, 2), blocks), -9, 9);
    draft_list(draft, &draft->in[1], image, (size_t)w.rank);
    draft_list(draft, &draft->in[2], block, (size_t)w.rank);
}

const op_def onnx_col2_im[] = ONNX_VERSIONS(
    (SINCE(18, ON_FLOATS)), .name = "Col2Im",
    .summary = "Lays sliding blocks back into an image, and adds them where they overlap.",
    .notes = "Summed in FP64, then rounded once. onnxruntime mislays dilated blocks unless the "
             "image has two axes.",
    .verified = ONNX_VERIFIED, .meaning = "col2im",
    .inputs = PORTS({"input", .doc = "[batch, channels * block size, blocks]"},
                    {"image_shape", TYPE_U, PORT_VALUE}, {"block_shape", TYPE_U, PORT_VALUE}),
    .outputs = PORTS({"output"}), .types[TYPE_U].accepted = ON_I64,
    .lacks = LACKS({{ON_BOOL | ON_INTEGERS}}),
    .attrs = ATTRS(onnx_window_attrs, ONNX_PADS, ONNX_STRIDES, ONNX_DILATIONS),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);
