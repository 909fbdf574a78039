#include <math.h>

#include "ops/dialects/tflite/shared/resize.h"
#include "ops/families/remap.h"

typedef struct {
    const op_node *node;
    bool is_fixed_point;
} resizing;

static int64_t nearest(const void *args, int axis, int64_t position)
{
    const resizing *r = args;
    const op_node *node = r->node;
    const resize_options *o = node->attrs;
    int64_t from = node->in[0].shape.dims[axis], to = node->out[0].shape.dims[axis];
    float real =
        ((float)position + (o->half_pixel_centers ? 0.5f : 0)) * tflite_resize_step(node, axis);
    int64_t source = r->is_fixed_point ? position * ((from << 16) / to + 1) >> 16
                                       : (int64_t)(o->align_corners ? roundf(real) : floorf(real));
    return source < from ? source : from - 1;
}

bool tflite_nearest_plan(op_ctx *ctx, const op_node *node, op_plan *plan, bool has_fixed_point)
{
    const resize_options *o = node->attrs;
    bool is_fixed_point = has_fixed_point && node->in[0].dtype == DT_U8 && !o->align_corners &&
                          !o->half_pixel_centers;
    remap map = {.from = node->in[0].shape, .to = node->out[0].shape};
    const axis_set height_and_width = 1u << 1 | 1u << 2;
    return remap_list_sources(ctx, node, &map, height_and_width, nearest,
                              &(resizing){node, is_fixed_point}) &&
           remap_plan(ctx, plan, &map);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return tflite_nearest_plan(ctx, node, plan, false);
}

const op_def tflite_resize_nearest_neighbor[] = {
    {
        .name = "RESIZE_NEAREST_NEIGHBOR",
        TFLITE_RESIZE(),
        .outputs = PORTS({"output", TYPE_T, PORT_KEEPS_QUANTIZATION}),
        .types[TYPE_T] = {.accepted = ON_F32 | TFLITE_CODES, .may_be_quantized = TFLITE_CODES},
        .summary = "Resizes images by repeating or dropping pixels.",
        .notes = "The source position is computed in FP32, then rounded down, or to nearest with "
                 "align_corners. The optimized UINT8 kernel, with neither option, uses 16-bit "
                 "fixed point instead, and at times takes the next pixel.",
        .verified = TFLITE_RUN,
        .meaning = "resize_nearest",
        .infer = tflite_infer_resize,
        .prepare = prepare,
    },
    {0},
};
